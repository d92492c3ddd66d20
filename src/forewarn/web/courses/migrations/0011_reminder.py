from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("courses", "0010_writing"),
    ]

    operations = [
        migrations.AddField(
            model_name="plan",
            name="reminder_message",
            field=models.TextField(blank=True, default=""),
        ),
    ]
