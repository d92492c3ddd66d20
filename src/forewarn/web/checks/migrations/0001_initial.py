from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("weekly", "0002_one_app_for_each_job")]
