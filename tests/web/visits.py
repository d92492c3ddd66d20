"""Staff at a real server."""

import time

from tests.web.servers import Visitor
from tests.web.world import PASSWORD


def sign_in(server, email):
    visitor = Visitor(server.url)
    visitor.open("/staff/")
    visitor.open("/staff/", username=email, password=PASSWORD)
    return visitor


def ready(visitor, path):
    """A page, once the server has worked it out."""
    for _ in range(1200):
        if "data-until-ready" not in (page := visitor.open(path)):
            return page
        time.sleep(0.05)
    raise TimeoutError(path)
