from django.urls import path

from modelzoo.jobs import groups
from modelzoo.models import Corpus, Experiment, Parser, Run, TrainedModel
from modelzoo.views import corpora, deleting, experiments, jobs, playground, runs, trained

urlpatterns = [
    path("corpora/", corpora.corpus_list, name="corpora"),
    path("import/", corpora.import_page, name="corpus-import"),
    path("corpora/<str:name>/", corpora.corpus_page, name="corpus"),
    path("corpora/<str:name>/dialogues/<int:pk>/", corpora.dialogue_page, name="dialogue"),
    path("corpora/<str:name>/export/", corpora.export_corpus, name="corpus-export"),
    path("corpora/<str:name>/delete/", deleting.delete, {"table": Corpus}, name="corpus-delete"),
    path("annotate/", corpora.annotate_page, name="annotate"),
    path("train-parser/", corpora.train_parser_page, name="train-parser"),
    path("parsers/<str:name>/delete/", deleting.delete, {"table": Parser}, name="parser-delete"),
    path("new-experiment/", experiments.start, name="experiment-new"),
    path("experiments/<str:name>/", experiments.experiment_page, name="experiment"),
    path("experiments/<str:name>/delete/", deleting.delete, {"table": Experiment}, name="experiment-delete"),
    path(
        "experiments/<str:name>/cancel/", experiments.change_jobs, {"change": groups.cancel}, name="experiment-cancel"
    ),
    path("experiments/<str:name>/retry/", experiments.change_jobs, {"change": groups.retry}, name="experiment-retry"),
    path("experiments/<str:name>/<str:file>", experiments.experiment_file, name="experiment-file"),
    path("playground/", playground.playground, name="playground"),
    path("playground/<int:pk>/", playground.playground, name="playground"),
    path("generate/other/", runs.other_system_page, name="generate-other"),
    path("models/", trained.model_list, name="models"),
    path("train/", trained.train_page, name="train"),
    path("models/<str:name>/", trained.model_page, name="model"),
    path("models/<str:name>/download/", trained.download_model, name="model-download"),
    path("models/<str:name>/measure/", trained.measure_inputs, name="model-measure"),
    path("models/<str:name>/delete/", deleting.delete, {"table": TrainedModel}, name="model-delete"),
    path("generate/", runs.generate_page, name="generate"),
    path("runs/<str:name>/", runs.run_page, name="run"),
    path("runs/<str:name>/export/", runs.export_run, name="run-export"),
    path("runs/<str:name>/ask-again/", runs.ask_again, name="run-ask-again"),
    path("runs/<str:name>/delete/", deleting.delete, {"table": Run}, name="run-delete"),
    path("jobs/", jobs.job_list, name="jobs"),
    path("jobs/<int:pk>/", jobs.job_page, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="job-cancel"),
    path("jobs/<int:pk>/retry/", jobs.retry, name="job-retry"),
    path("jobs/<uuid:group>/", jobs.group_page, name="job-group"),
    path("jobs/<uuid:group>/cancel/", jobs.change_group, {"change": groups.cancel}, name="job-group-cancel"),
    path("jobs/<uuid:group>/retry/", jobs.change_group, {"change": groups.retry}, name="job-group-retry"),
]
