from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("uploads", "0003_what_replaced_what")]
    operations = [migrations.DeleteModel("Appearance"), migrations.RemoveField("uploadedfile", "apart")]
