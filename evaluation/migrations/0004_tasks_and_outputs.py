"""New names for the same rows."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0003_show_unrated_studies_anew")]
    operations = [
        migrations.RemoveIndex("pair", "evaluation__study_i_e566b3_idx"),
        migrations.RemoveIndex("pair", "pairs_with_a_free_place"),
        migrations.RemoveConstraint("assignment", "one_assignment_per_pair_and_rater"),
        migrations.RenameModel("Pair", "Task"),
        migrations.RenameModel("Response", "Output"),
        migrations.RenameField("assignment", "pair", "task"),
        migrations.RenameField("study", "pair_count", "task_count"),
        migrations.RenameField("rater", "lean", "balance"),
        migrations.RenameField("rating", "scores", "answers"),
        migrations.RenameField("otheranswer", "scores", "answers"),
        migrations.RenameField("task", "expected", "expected_preference"),
    ]
