"""What the manual and the README claim beyond the output that the build shows. These need no built site."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

import pytest

import exactclass as ec
from docs.site_tools import scoreboard
from exactclass import spec
from exactclass.conformance.cases import METHODS
from exactclass.conformance.peers import PEERS, peer
from exactclass.conformance.plan import Plan
from exactclass.conformance.protocol import request_for
from exactclass.conformance.runner import run_suite, subject_of
from exactclass.conformance.suite import suite
from exactclass.inputs.options import declared
from exactclass.judging.quantities import catalogue
from exactclass.models.methods import MODELS
from tests.conftest import needs

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs/examples"
BOARD = json.loads((ROOT / "docs/scoreboard.json").read_text("utf-8"))
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def page(name):
    return (ROOT / f"docs/{name}.md").read_text("utf-8")


def command(line, folder):
    return subprocess.run(shlex.split(line), cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)


def test_the_readme_prints_what_it_shows():
    readme = (ROOT / "README.md").read_text("utf-8")
    ((code, shown),) = re.findall(r"```python\n(.*?)```\n\n```text\n(.*?)```", readme, re.S)
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == shown
    assert [
        command(line, ROOT).returncode for line in re.findall(r"^exactclass (?:judge|check|prove) .*", readme, re.M)
    ] == [1, 0, 0]
    assert all((ROOT / link).exists() for link in re.findall(r"\]\((.*?)[#)]", readme))


def test_the_demo_fits_on_a_screen_and_tells_faults_from_trade_offs():
    shown = subprocess.check_output([sys.executable, ROOT / "docs/demo.py"], text=True)
    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 120
    assert all(words in shown for words in (peer("sklearn")[0], "RIGHT", "WRONG", "Wrong formula", "Trade-off"))


def test_the_api_page_has_every_public_name_and_no_other():
    names = re.findall(r"^::: exactclass\.(.*)", page("api"), re.M)
    assert {name for name in names if "." not in name} - {"plot"} == set(ec.__all__)
    assert {f"spec.{name}" for name in spec.__all__} | {"migrations.load_pickle"} <= set(names)
    assert all(resolve_name(f"exactclass.{name}") for name in names)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_model_explains_each_option_and_has_an_example_with_one(model):
    parameters, _, examples = model.__doc__.partition("Examples")
    assert all(
        re.search(rf"^ +{name} : .*\n +\w|^ +{name} : .*\n +[`\"]", parameters, re.M) for name in declared(model)
    )
    assert re.search(rf"{model.__name__}\(({'|'.join(declared(model))})\b", examples)


def test_every_quantity_is_listed_with_where_a_model_keeps_it():
    for each in catalogue.QUANTITIES:
        if each.name not in ("axes", "half_lengths"):  # these are parts of a contour, and are named with it
            assert all(f"`{name}`" in page("judge") for name in (each.name, *each.methods, *each.attributes))


@pytest.mark.parametrize("method", METHODS)
def test_the_protocol_page_has_all_that_is_sent(method):
    cases, text = suite(method), page("protocol")
    options = {
        (name, value if isinstance(value, str) else "") for case in cases for name, value in case.options.items()
    }
    assert f"`{method}`" in text
    assert all(f"`{name}`" in text and (not word or f'`"{word}"`' in text) for name, word in options)
    request = request_for(max(cases, key=lambda case: case.X.size))
    assert len(json.dumps(request)) < 40e6 and all(f"`{key}`" in text for key in request)


@pytest.mark.parametrize(("fault", "status"), [("", 0), ("std::log(priors[k])", 1)])
def test_the_cpp_programs_pass_sound_code_and_catch_a_fault(fault, status, tmp_path):
    needs(shutil.which("g++"), "g++")
    header = shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True) / "lda.hpp"
    header.write_text(header.read_text("utf-8").replace(fault, "0") if fault else header.read_text("utf-8"), "utf-8")
    for name in "serve_lda", "read_vectors":
        assert command(f"g++ -std=c++17 -Wall -Werror {name}.cpp -o {name}", tmp_path).returncode == 0
    cases = "--method lda --run core/*labels --run invalid/*"
    assert command(f"exactclass check {cases} --strict --no-shrink -- ./serve_lda", tmp_path).returncode == status
    command(f"exactclass vectors out {cases}", tmp_path)
    assert subprocess.run([tmp_path / "read_vectors", *tmp_path.glob("out/lda/*/*.json")]).returncode == status


def test_the_r_program():
    needs(shutil.which("Rscript"), "R")
    (line,) = re.findall(r"`(exactclass check .* Rscript .*?)`", page("protocol"))
    assert command(line.replace(" -- ", " --strict -- "), EXAMPLES).stdout.startswith("RIGHT")


@pytest.mark.parametrize(("module", "adapter"), [("hnswlib", "my_hnswlib"), ("cv2", "my_opencv")])
def test_the_recipes_get_the_verdicts_that_they_give(module, adapter):
    assert len([line for line in (EXAMPLES / f"{adapter}.py").read_text("utf-8").splitlines() if line]) <= 10
    if not find_spec(module):
        pytest.skip(f"{module} is no dependency of the project")
    start, table = re.search(rf"`(exactclass check {adapter}.*?)`.*?\n\n(\|.*?)\n\n", page("recipes"), re.S).groups()
    rows = re.findall(r"^\| (?:`(.*?)`|None) \| (RIGHT|WRONG) \|", table, re.M)
    verdicts = [command(f"{start} {flags} --no-shrink", EXAMPLES).stdout.partition(":")[0] for flags, _ in rows]
    assert verdicts == [verdict for _, verdict in rows] != []


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_each_option_has_an_example_and_a_link_to_its_explanation(model):
    sections = re.split(r"^#+ ", page("options"), flags=re.M)
    for name in declared(model):
        (section,) = (each for each in sections if each.startswith(f"`{name}`"))
        assert f"{name}=" in section and 'exec="on"' in section and ".md" in section, name


def test_the_example_of_costs_says_what_it_prints():
    X, y = [[0, 0], [4, 2], [4, 4], [4, 8], [8, 4], [8, 8]], list("aabbbb")
    a, b = ec.LDA().fit(X, y).predict_proba([[3, 3]])[0]
    assert f"X = {X}" in page("options") and f'{a:.2f} for "a" and {b:.2f} for "b"' in page("options")


def test_every_report_that_does_not_pass_names_the_page_of_advice():
    model, cases = ec.LDA().fit([[0], [2], [4], [6]], list("aabb")), {"run": "core/*", "shrink": False}
    reports = [ec.judge(model, [[3]], probabilities=[0.5 + error]) for error in (0, 1e-9, 0.1)]
    reports += [ec.check(function, "mean", **cases) for function in (ec.mean, lambda X: X[0])]
    assert [each.verdict for each in reports] == ["RIGHT", "IMPRECISE", "WRONG", "RIGHT", "WRONG"]
    assert all(("docs/what-now.md" in str(each)) != each.ok for each in reports)
    assert "docs/what-now.md" in reports[-1].status(reports[-1].failures[0])[1] and page("what-now")


def test_the_changelog_opens_with_this_version():
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.M)[1] == ec.__version__


def test_the_scoreboard_accounts_for_every_failure():
    assert list(BOARD) == list(PEERS)
    for library, board in BOARD.items():
        shown = [cause["count"] for finding in scoreboard.findings(library) for _, cause in finding.causes]
        assert sum(shown) == sum(each["cases"]["failed"] for each in board["subjects"])


@pytest.mark.parametrize("library", PEERS)
def test_the_scoreboards_snippets_fail(library):
    try:
        version, entries = peer(library)
    except ec.InputError as error:
        needs(False, str(error))
    if version != BOARD[library]["version"]:
        pytest.skip(f"the scoreboard is not of {version}: `make scoreboard` renews it")
    assert [entry.name for entry in entries] == [subject["name"] for subject in BOARD[library]["subjects"]]
    for finding in scoreboard.findings(library):
        shown = finding.output()[0]
        if finding.language == "python":
            assert re.match(r"WRONG|IMPRECISE|\w*Error", shown), finding.heading
        else:
            run = subprocess.run(["Rscript", "-"], input=f"set.seed(1)\n{finding.code}", capture_output=True, text=True)
            if label := re.search(r"answered (\d+), should be", shown):
                assert f"[1] {label[1]}" in run.stdout, finding.heading
            elif value := re.search(r"is (0\.\d{4})\d*, should be", shown):
                assert value[1] in run.stdout, finding.heading
            else:
                assert run.returncode, finding.heading


def test_nearest_centroid_is_shown_with_its_cause_and_not_blamed_where_its_scores_are_undefined():
    (entry,) = (each for each in peer("sklearn")[1] if each.name == "sklearn-nearest-centroid")
    plan = Plan(run=["core/*balanced", "sweep-rows-2"], shrink=False)
    report = run_suite(subject_of(entry.make), entry.method, plan, remedies=entry.remedies)
    assert [(cause.kind, "standardise" in cause.explanation) for cause in report.causes] == [("inconsistent", True)]
    assert [each.passed for each in report.outcomes if each.case.title == "sweep-rows-2"] == [True]
