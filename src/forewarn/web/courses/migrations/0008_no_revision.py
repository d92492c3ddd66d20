from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("courses", "0007_drop_reset_links")]
    operations = [migrations.RemoveField("courseterm", "revision")]
