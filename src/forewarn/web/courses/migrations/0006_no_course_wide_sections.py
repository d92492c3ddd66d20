from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("courses", "0005_tutors_of_running_terms")]
    operations = [migrations.RemoveField("membership", "sections")]
