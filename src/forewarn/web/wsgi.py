"""What each of Granian's processes loads."""

import os
from importlib import import_module

from django.core.wsgi import get_wsgi_application

from forewarn.web import background

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "forewarn.web.settings")
application = get_wsgi_application()
# Load these now, not under the first student's request.
import_module("forewarn.web.urls")
import_module("forewarn.irt")
background.end_with_parent()
