from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0012_fill_tallies")]
    operations = [migrations.RemoveField(model_name="round", name="texts_before")]
