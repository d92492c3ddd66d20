from django.core.serializers.json import DjangoJSONEncoder
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("follow_up", "0005_writing")]

    operations = [
        migrations.AddField("followup", "before", models.JSONField(encoder=DjangoJSONEncoder, null=True)),
        migrations.AddField("followup", "holds_place", models.BooleanField(null=True)),
        migrations.AddField("followup", "is_stand_in", models.BooleanField(default=False)),
    ]
