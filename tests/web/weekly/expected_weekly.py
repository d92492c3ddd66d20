from tests.web.visitors import COURSE_STAFF

EXPECTED = {"weekly:front": COURSE_STAFF}
