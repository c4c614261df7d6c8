from django.urls import include, path

from evaluation.views import analysis, browse, new_study, practice, rate, results, rubric, setup, studies, try_out

study_patterns = [
    path("", studies.overview, name="study"),
    path("state/", studies.set_state, name="study-state"),
    path("raters/<int:pk>/", studies.rater_page, name="rater"),
    path("settings/", setup.options, name="study-settings"),
    path("rubric/", rubric.rubric_tab, name="study-rubric"),
    path("rubric/<int:number>/", rubric.rubric_file, name="study-rubric-file"),
    path("practice/", practice.practice_tab, name="study-practice"),
    path("practice/<int:pk>/remove/", practice.remove_practice, name="study-practice-remove"),
    path("try/", try_out.try_out, name="study-try"),
    path("delete/", setup.delete, name="study-delete"),
    path("results/", results.results_page, name="study-results"),
    path("results/<str:file>", results.study_file, name="study-file"),
    path("pairs/", browse.tasks, name="study-pairs"),
    path("comments/", browse.comments, name="study-comments"),
]
urlpatterns = [
    path("rate/<slug:handle>/", rate.rate, name="rate"),
    path("rate/<slug:handle>/<int:number>/", rate.rate, name="rate"),
    path("invite/<str:token>/", rate.invite, name="invite"),
    path("", studies.study_list, name="home"),
    path("new-study/", new_study.choose_sources, name="study-new"),
    path("study-of-runs/", new_study.study_of_runs, name="study-of-runs"),
    path("new-study/<slug:token>/", new_study.preview, name="study-preview"),
    path("studies/<str:name>/", include(study_patterns)),
    path("analyze/", analysis.upload_ratings, name="analyze"),
    path("analyze/<slug:token>/", analysis.analysis_page, name="analysis"),
    path("analyze/<slug:token>/<str:file>", analysis.analysis_file, name="analysis-file"),
]
