"""A learning platform on loopback, which behaves as Moodle was seen to, or as Canvas's documents say.

It signs and checks with PyJWT, and so shares no code with the product.
"""

import json
import uuid
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from html import escape
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone

from tests.connectors.loopback import Response

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DL = "https://purl.imsglobal.org/spec/lti-dl/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
# For each kind of person, their roles at launch and in the class list.
ROLES = {
    "moodle": {
        "student": ([f"{ROLE}#Learner"], ["Learner"]),
        "teacher": ([f"{ROLE}#Instructor"], ["Instructor"]),
        "tutor": ([f"{ROLE}#Instructor"], ["Learner"]),
    },
    "canvas": {
        kind: (roles, roles)
        for kind, roles in {
            "student": [
                f"{ROLE}#Learner",
                "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor",
            ],
            "teacher": [f"{ROLE}#Instructor"],
            "tutor": [f"{ROLE}#Instructor", f"{ROLE}/Instructor#TeachingAssistant"],
            "observer": [f"{ROLE}#Mentor"],
            "test student": [f"{ROLE}#Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
        }.items()
    },
}
PAGE = 4


@cache
def private_key(kid):
    return rsa.generate_private_key(65537, 2048)


@dataclass
class Course:
    """`people` has each member's kind and details by their id, and `scores` each mark by column and id."""

    title: str
    people: dict = field(default_factory=dict)
    columns: dict = field(default_factory=dict)
    scores: dict = field(default_factory=dict)
    history: str = ""
    comments: set = field(default_factory=set)
    locked: set = field(default_factory=set)

    def add(self, sub, kind="student", number="", email=None, name=None):
        email = f"user{sub}@example.org" if email is None else email
        self.people[sub] = {"kind": kind, "number": number, "email": email, "name": name or f"Person {sub}"}

    def marks(self, label):
        (column,) = (key for key, each in self.columns.items() if each["label"] == label)
        return {sub: mark for (key, sub), (mark, _) in self.scores.items() if key == column}


class StandIn:
    """`faults` has the reply to give, in place of the real one, for paths that contain a word."""

    client_id, deployment = "client-1", "7"

    def __init__(self, kind, tool_keys):
        self.kind, self.tool_keys, self.kid = kind, tool_keys, "first"
        self.courses, self.faults, self.tokens, self.hints, self.placed = {}, {}, {}, {}, []
        self.registration = self.url = self.requests = None

    def __call__(self, request):
        for word, fault in self.faults.items():
            if word in request.path:
                return fault
        name, *rest = request.path.strip("/").split("/")
        return getattr(self, f"on_{name}", lambda *_: Response(status=404))(request, *rest)

    def now(self):
        """The platform's clock moves with the server's."""
        return int(timezone.now().timestamp())

    def login(self, tool, sub, course="2", custom=None, choosing=False):
        """The fields with which the platform starts a launch."""
        self.hints[hint := uuid.uuid4().hex] = (course, custom or {}, choosing)
        target = f"{tool}/lti/choose/" if choosing else f"{tool}/me/lti/launch/"
        fields = {"iss": self.url, "login_hint": sub, "lti_message_hint": hint, "target_link_uri": target}
        return fields | {"client_id": self.client_id}

    def claims(self, query):
        """Answer an authentication request. Its hint works once."""
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post"}
        assert query.items() >= (fixed | {"prompt": "none", "client_id": self.client_id}).items()
        (key, custom, choosing), sub = self.hints.pop(query["lti_message_hint"]), query["login_hint"]
        course, now = self.courses[key], self.now()
        person = course.people[sub]
        claims = {
            "iss": self.url,
            "aud": self.client_id,
            "sub": sub,
            "nonce": query["nonce"],
            "iat": now,
            "exp": now + 60,
            "name": person["name"],
            "email": person["email"],
            f"{LTI}message_type": "LtiDeepLinkingRequest" if choosing else "LtiResourceLinkRequest",
            f"{LTI}version": "1.3.0",
            f"{LTI}deployment_id": self.deployment,
            f"{LTI}roles": ROLES[self.kind][person["kind"]][0],
            f"{LTI}context": {"id": key, "label": f"M{key}", "title": course.title},
            f"{LTI}lis": {"person_sourcedid": person["number"]},
            f"{LTI}custom": {"start": "$Unknown.variable", "copied_from": course.history, **custom},
            AGS: {"lineitems": f"{self.url}/columns/{key}?type_id=7"},
        }
        if choosing:
            back = {"deep_link_return_url": f"{self.url}/placed", "accept_multiple": True, "data": "opaque"}
            return claims | {f"{DL}deep_linking_settings": back}
        return claims | {NRPS: {"context_memberships_url": f"{self.url}/members/{key}"}}

    def sign(self, claims, signer=None):
        return jwt.encode(claims, private_key(signer or self.kid), "RS256", {"kid": self.kid})

    def from_tool(self, token, audience):
        keys = {key["kid"]: jwt.PyJWK(key) for key in self.tool_keys()["keys"]}
        key = keys[jwt.get_unverified_header(token)["kid"]]
        claims = jwt.decode(
            token, key, ["RS256"], {"verify_iat": False}, audience=audience, issuer=self.client_id
        )
        assert claims["iat"] <= self.now()
        return claims

    def on_configuration(self, request):
        paths = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        urls = {name: f"{self.url}/{path}" for name, path in paths.items()}
        product = {
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.kind}
        }
        return Response(
            {"issuer": self.url, "registration_endpoint": f"{self.url}/register", **urls, **product}
        )

    def on_register(self, request):
        if self.registration or request.headers["Authorization"] != "Bearer once":
            return Response(b"token_already_used", 401)
        self.registration = json.loads(request.body)
        return Response({"client_id": self.client_id, TOOL: {"deployment_id": self.deployment}})

    def on_keys(self, request):
        key = jwt.algorithms.RSAAlgorithm.to_jwk(private_key(self.kid).public_key(), as_dict=True)
        return Response({"keys": [key | {"kid": self.kid}]})

    def on_frame(self, request):
        """A course page, which shows the tool in a frame."""
        return _page(f'<iframe width="100%" height="500" src="{escape(request.query["src"][0])}"></iframe>')

    def on_start(self, request):
        tool, sub = request.query["tool"][0], request.query["sub"][0]
        custom = json.loads(request.query.get("custom", ["{}"])[0])
        fields = self.login(tool, sub, custom=custom, choosing="choosing" in request.query)
        return _posting(f"{tool}/me/lti/login/", fields)

    def on_auth(self, request):
        query = {name: values[0] for name, values in request.query.items()}
        assert query["redirect_uri"] in self.registration["redirect_uris"]
        fields = {"id_token": self.sign(self.claims(query)), "state": query["state"]}
        return _posting(query["redirect_uri"], fields)

    def on_placed(self, request):
        self.placed += self.from_tool(request.form["JWT"], self.url)[f"{DL}content_items"]
        return _page("Content selected")

    def on_token(self, request):
        try:
            claims = self.from_tool(request.form["client_assertion"], f"{self.url}/token")
        except (jwt.PyJWTError, KeyError):
            return Response({"error": "invalid_client"}, 400)
        self.tokens[f"Bearer {claims['jti']}"] = request.form["scope"]
        return Response({"access_token": claims["jti"]}, headers={"Content-Type": "text/html"})

    def may(self, request, scope):
        return f"scope/{scope}" in self.tokens.get(request.headers["Authorization"], "")

    def on_members(self, request, key):
        """As in Moodle, the next page loses the filter by role."""
        if not self.may(request, "contextmembership"):
            return Response({}, 401)
        members = [
            {"user_id": sub, "roles": ROLES[self.kind][p["kind"]][1], "lis_person_sourcedid": p["number"]}
            | {"name": p["name"], "email": p["email"], "status": "Active"}
            for sub, p in self.courses[key].people.items()
        ]
        members = [m for m in members if set(request.query.get("role", ())) <= set(m["roles"])]
        start = int(request.query.get("from", [0])[0])
        more = {"Link": f'<{self.url}/members/{key}?from={start + PAGE}>; rel="next"'}
        return Response({"members": members[start:][:PAGE]}, headers=more if members[start + PAGE :] else {})

    def on_columns(self, request, key, column=None, scores=None):
        course = self.courses[key]
        if request.query.get("type_id") != ["7"] or not self.may(request, "score" if scores else "lineitem"):
            return Response({}, 401)
        if scores:
            return self.score(request, course, column)
        if request.method == "POST":
            return Response(self.add_column(key, json.loads(request.body)), 201)
        start, found = int(request.query.get("from", [0])[0]), list(course.columns.values())
        more = f"<{self.url}/columns/{key}?type_id=7&amp;from={start + 1}>; rel=“next”".encode()
        return Response(
            found[start:][:1], headers={"Link": more.decode("latin-1")} if found[start + 1 :] else {}
        )

    def add_column(self, key, item):
        column = uuid.uuid4().hex
        self.courses[key].columns[column] = item | {"id": f"{self.url}/columns/{key}/{column}?type_id=7"}
        return self.courses[key].columns[column]

    def score(self, request, course, column):
        score = json.loads(request.body)
        key, when = (column, score["userId"]), datetime.fromisoformat(score["timestamp"]).timestamp()
        when = int(when) if self.kind == "moodle" else when
        if column not in course.columns:
            return Response([], 404)
        is_student = course.people.get(score["userId"], {}).get("kind") == "student"
        if not is_student or request.headers["Content-Type"] != "application/vnd.ims.lis.v1.score+json":
            return Response([], 400 if self.kind == "moodle" else 422)
        if key in course.scores and course.scores[key][1] >= when:
            return Response([], 409)
        if score["userId"] in course.locked:
            return Response([], 500)
        course.comments.add(score.get("comment"))
        scale = course.columns[column]["scoreMaximum"] / score["scoreMaximum"]
        course.scores[key] = (score["scoreGiven"] * scale if "scoreGiven" in score else None, when)
        return Response()

    def page_for(self, tool, sub, **options):
        inner = "/start?" + urlencode({"tool": tool, "sub": sub, **options})
        return f"{self.url}/frame?{urlencode({'src': inner})}"


def _page(html):
    return Response(f"<!doctype html>{html}".encode(), headers={"Content-Type": "text/html"})


def _posting(url, fields):
    inputs = "".join(f'<input type=hidden name="{k}" value="{escape(v)}">' for k, v in fields.items())
    return _page(
        f'<form method=post action="{url}">{inputs}</form><script>document.forms[0].submit()</script>'
    )
