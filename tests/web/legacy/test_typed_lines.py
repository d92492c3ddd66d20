"""The upgrade mends options that 0.1.0 took for quotations and lists."""

from importlib import import_module

from django.apps import apps


def test_stored_options_are_shown_as_typed(world):
    wordings = world.unit.questions.first().wordings
    old = ["<blockquote><p>0</p></blockquote>", "<ul><li>5</li></ul>"]
    wordings.update(options=["> 0", "- 5"], options_html=old)
    import_module("forewarn.web.bank.migrations.0002_lines_as_typed").render_again(apps, None)
    assert wordings.get().options_html == ["<p>&gt; 0</p>", "<p>- 5</p>"]
