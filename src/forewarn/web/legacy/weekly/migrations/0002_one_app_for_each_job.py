"""Moves each model of version 0.1.0 to its own app, and renames its table to match."""

from typing import Any

from django.db import migrations
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

MODELS = {
    "accounts": "failures",
    "courses": "course courseterm student membership invitation plan",
    "bank": "unit question wording",
    "checks": "checktest sitting arrangement attempt answer",
    "uploads": "upload uploadedfile appearance",
    "lists": "issuedlist result",
    "follow_up": "followup note",
}
APP_OF = {model: app for app, models in MODELS.items() for model in models.split()}


def moving(state: ProjectState) -> list[tuple[str, str]]:
    return [(app, model) for app, model in state.models if app in ("web", "weekly")]


class MoveModels(Operation):
    reversible = False

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        state.clear_delayed_apps_cache()
        vars(state).pop("apps", None)
        for app, name in moving(state):
            model = state.models.pop((app, name)).clone()
            model.app_label = APP_OF[name]
            model.fields = {key: field.clone() for key, field in model.fields.items()}
            relations: list[Any] = [field.remote_field for field in model.fields.values()]
            for relation in filter(None, relations):
                if (target := relation.model.partition(".")[2].lower()) in APP_OF:
                    relation.model = f"{APP_OF[target]}.{target}"
            state.add_model(model)

    def database_forwards(self, app_label: str, editor: Any, before: ProjectState, _: ProjectState) -> None:
        for app, name in moving(before):
            editor.alter_db_table(before.apps.get_model(app, name), f"{app}_{name}", f"{APP_OF[name]}_{name}")


class Migration(migrations.Migration):
    dependencies = [("weekly", "0001_initial")]
    operations = [MoveModels()]
