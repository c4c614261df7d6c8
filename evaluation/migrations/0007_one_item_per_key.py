"""Apart from the step before, since PostgreSQL alters no table in the transaction that changed its rows."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0006_fill_designs")]
    operations = [
        migrations.RemoveField("task", "expected_preference"),
        migrations.AddConstraint(
            model_name="item",
            constraint=models.UniqueConstraint(
                condition=models.Q(("practice", False)), fields=("study", "key"), name="one_item_per_key"
            ),
        ),
    ]
