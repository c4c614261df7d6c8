from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("modelzoo", "0002_outcomes"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="device",
            field=models.CharField(default="auto", max_length=10),
        ),
    ]
