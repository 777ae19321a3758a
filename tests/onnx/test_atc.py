"""`check -- atc ...`. The commands and AIPP files are written for these tests."""

import json
import shlex

import pytest
from models import build, ids, save
from support import run

from logscope.errors import UsageError
from logscope.onnx.atc.checking import check
from logscope.singleop import check_description

# The halved and doubled image joins the original only at even sizes.
NET = """g (float[N,3,H,W] images) => (float[N,6,H,W] y) <float[4] twice = {1, 1, 2, 2}> {
    [pool] p = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(images)
    [up] u = Resize(p, , twice)
    [join] y = Concat<axis = 1>(images, u)
}"""
PAIR = "g (float[N,S] a, float[N,S] b) => (float[N,S] y) { [add] y = Add(a, b) }"
BASE = "atc --model=model.onnx --framework=5 --output=out --soc_version=Ascend310P3"
FIXED = f"{BASE} --input_shape=images:1,3,8,8"
TWO = BASE.replace("model.onnx", "pair.onnx")
STATIC = "aipp_mode: static input_format: YUV420SP_U8"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    save(build(NET), tmp_path)
    save(build(PAIR), tmp_path, "pair.onnx")
    (tmp_path / "net.pb").write_bytes(b"\n")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def checked(text, language="en"):
    return check([text], language, None, lambda path: check_description(path, language, "utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        FIXED,
        FIXED.replace(" --output", " >atc.log 2>&1 --output"),
        "$ ASCEND_SLOG_PRINT_TO_STDOUT=1 /opt/bin/atc --model model.onnx \\\n -framework 5 \\\r\n"
        " --output o --soc Ascend310P3 --input-shape 'images:1, 3,8,8' 2>&1 | tee log",
        f"```sh\nsource set_env.sh && {FIXED}  # convert\npython infer.py\n```",
        f"{BASE} --input_shape=images:-1,3,8,8 --dynamic_batch_size=1,2,4,",
        f'{BASE} --input_shape=images:1,3,-1,-1 --dynamic_image_size="8,8; 4,16;"',
        f'{BASE} --input_shape="images:1~4,3,-1,-1"',
        f'{BASE} --input_shape="1~4,3,8,8"',
        f'{TWO} --input_shape="a:1,-1;b:1,-1" --dynamic_dims="4,4;8,8" --input_format=ND',
        f"{TWO} --input_shape=a:1,-1",  # beside a range, ATC leaves other inputs open
        f'{FIXED} --out_nodes="pool:0;up:0" --output_type=up:0:FP16 --input_fp16_nodes=images',
        f"{FIXED} --out_nodes=y --output_type=FP16 --log=info --log=error",
        f"{BASE} --input_shape=images:1,3,7,7 --out_nodes=up:0",  # the misfit is cut off
        "atc --model=net.pb --framework=3 --output=o --soc_version=Ascend310 --input_format=NHWC",
        "atc --mode=1 --om=net.pb --json=net.json",
    ],
)
def test_a_sound_command_passes(text):
    report = checked(text)
    assert (ids(report), report.exit_status) == ([], 0)


@pytest.mark.parametrize(
    ("text", "fault", "corrected"),
    [
        (FIXED.replace("framework", "framwork"), "atc-line-misspelt", "--framework=5"),
        (FIXED.replace(" --output", "\\\n--output"), "atc-line-joined", "--output=out"),
        (FIXED.replace("=5", "=3"), "atc-line-framework", "--framework=5"),
        (FIXED.replace("=5", "= 5"), "atc-line-space", "--framework=5"),
        (FIXED.replace("--output", "–output"), "atc-line-characters", "--output=out"),
        (FIXED.replace(" --output", " \\ --output"), "atc-line-characters", "--output=out"),
        (f"{BASE} --input_shape=“images：1,3,8,8”", "atc-line-characters", "--input_shape=images:1,3,8,8"),
        (FIXED.replace("Ascend310P3", "310p3"), "onnx-soc-wrong", "--soc_version=Ascend310P3"),
        (FIXED.replace("=out", "=om/"), "atc-line-output-folder", "--output=om/model"),
        (FIXED.replace(" --output=out", ""), "atc-line-required", "--output=model"),
        (f"{FIXED} --log=Error", "atc-line-value", "--log=error"),
        (f"{FIXED} --output_type=fp16", "atc-line-value", "--output_type=FP16"),
        (FIXED.replace("images", "x"), "onnx-input-shape-name", "--input_shape=images:1,3,8,8"),
        (f"{BASE} --input_shape=images:[1~2,3,8,8]", "atc-line-shape-brackets", "--input_shape=images:1~2,3,8,8"),
        (f"{FIXED} --dynamic_batch_size=1,2", "atc-line-nothing-open", "--input_shape=images:-1,3,8,8"),
        (f"{BASE} --input_shape=images:-1,3,8,8 --dynamic_batch_size=4", "atc-line-one-profile", "--input_shape=images:4,3,8,8"),
        (f"{BASE} --input_shape=images:-1,3,8,8 --dynamic_batch_size=1,2,1", "atc-line-profile-repeated", "--dynamic_batch_size=1,2"),
        (f"{BASE} --input_shape=images:-1,3,8,8 --dynamic_batch_size='1; 2'", "atc-line-profile-separators", "--dynamic_batch_size=1,2"),
        (f"{BASE} --input_shape=images:1,3,-1,-1 --dynamic_image_size='8,8;7,8;4,4'", "onnx-concat-sizes", "--dynamic_image_size=8,8;4,4"),
        (f"{TWO} --input_shape='a:1,-1;b:1,-1' --dynamic_dims='4,4;8,8;8,4'", "onnx-shape-inference", "--dynamic_dims=4,4;8,8"),
        (f"{FIXED} --out_nodes='p;u'", "atc-line-out-not-node", "--out_nodes=pool:0;up:0"),
    ],
)  # fmt: skip
def test_a_fault_is_corrected_and_the_new_command_passes(text, fault, corrected):
    report = checked(text)
    assert set(ids(report)) == {fault}
    assert corrected in shlex.split(report.commands[0])
    assert ids(checked(report.commands[0])) == []
    assert ids(checked(text, "zh")) == ids(report)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (f"{TWO} --input_shape=a:1,4;b:1,4", "atc-line-cut"),
        (f"{BASE}\n --input_shape=images:1,3,8,8", "atc-line-cut"),
        (f"{FIXED} oops", "atc-line-stray"),
        (f"{FIXED} --log", "atc-line-no-value"),
        (f"{FIXED} --dynamic=1", "atc-line-ambiguous"),
        (f"{FIXED} --precision_mode=force_fp", "atc-line-value"),
        (f"{FIXED} --input_format=NHWC", "atc-line-value"),
        (f"{FIXED} --precision_mode=force_fp16 --precision_mode_v2=fp16", "atc-line-exclusive"),
        (f"{FIXED} --optypelist_for_implmode=Gelu", "atc-line-needs"),
        (f"{FIXED} --insert_op_conf=none.cfg", "atc-line-no-file"),
        (FIXED.replace("=out", "='my out'"), "atc-line-path"),
        (f"{BASE} --input_shape=images:1,3,7,7", "onnx-concat-sizes"),
        (f"{BASE} --input_shape=images:1,3,8", "onnx-input-shape-rank"),
        (f"{BASE} --input_shape=images:-1,3,-1,8 --dynamic_batch_size=1,2", "atc-line-wrong-dim-open"),
        (f"{BASE} --input_shape=images:1~2,3,8,8 --dynamic_batch_size=1,2", "atc-line-range-with-profiles"),
        (f"{TWO} --input_shape='a:1,-1;b:1,-1' --dynamic_dims='4;8'", "atc-line-profile-length"),
        (f"{TWO} --input_shape='a:1,-1;b:1,-1' --dynamic_dims='4,4;8,-1'", "atc-line-profile-not-sizes"),
        (f"{BASE} --input_shape=images:-1,3,8,8".replace("310P3", "310B4"), "onnx-input-range-refused"),
        (f"{FIXED} --out_nodes=pol:0", "atc-line-out-unknown"),
        (f"{FIXED} --out_nodes=pool:1", "atc-line-out-index"),
        (f"{FIXED} --out_nodes='pool:0;y'", "atc-line-out-nodes-syntax"),
        (f"{FIXED} --output_type=pool:0:FP16", "atc-line-output-type-unlisted"),
        (f"{FIXED} --input_fp16_nodes=x", "atc-line-fp16-input"),
    ],
)  # fmt: skip
def test_a_fault_that_needs_a_choice_gets_no_command(text, fault):
    report = checked(text)
    assert (ids(report), report.commands, report.exit_status) == ([fault], [], 1)


def test_what_the_user_must_choose_is_left_blank():
    [command] = checked("atc --model=model.onnx --framework=5 --output=o").commands
    assert "images:<N>,3,<H>,<W>" in command
    assert "<soc_version>" in command
    assert ids(checked(FIXED.replace(":1,", ":${batch},"))) == ["atc-line-placeholder"]


def test_an_option_of_another_release_only_warns():
    report = checked(f"{FIXED} --quantum_mode=1")
    assert (ids(report), report.exit_status) == (["atc-line-unknown"], 0)


@pytest.mark.parametrize(
    ("body", "options", "found"),
    [
        (f"{STATIC} src_image_size_w: 8 # 宽\n src_image_size_h: 8", "", []),
        (f"{STATIC} src_image_size_w: 16 src_image_size_h: 16 crop: true", "", []),
        (f"{STATIC} src_image_size_w: 6 src_image_size_h: 8 padding: true left_padding_size: 2", "", []),
        ("aipp_mode: dynamic max_src_image_size: 192", "", []),
        (f"{STATIC} src_image_size_w: 16 src_image_size_h: 8", "", ["aipp-size-differs"]),
        (f"{STATIC} src_image_size_w: 9 crop: true crop_size_w: 8", "", ["aipp-odd-size"]),
        (f"{STATIC} src_image_size_w: 8 crop: true crop_size_w: 8 load_start_pos_w: 2", "", ["aipp-crop-outside"]),
        (f"{STATIC} padding: true top_padding_size: 40", "", ["aipp-out-of-range"]),
        (f"{STATIC} var_reci_chn_0: 1 var_reci_chn_0: 2", "", ["aipp-field-repeated"]),
        (f"{STATIC} related_input_rank: 1", "", ["aipp-no-such-input"]),
        (f"{STATIC} }} aipp_op {{ {STATIC}", "", ["aipp-input-twice"]),
        ("aipp_mode: static", "", ["aipp-field-missing"]),
        (f"{STATIC} mean_chn_0: 123.6", "", ["aipp-unreadable"]),
        (STATIC, "--input_fp16_nodes=images", ["aipp-with-fp16"]),
        (STATIC, "--input_shape=images:-1,3,8,8", ["aipp-with-range"]),
        (f"{STATIC} crop: true", "--input_shape=images:1,3,-1,-1 --dynamic_image_size='4,4;8,8'", ["aipp-with-image-sizes"]),
    ],
)  # fmt: skip
def test_aipp(body, options, found, folder):
    (folder / "aipp.cfg").write_text(f"aipp_op {{\n{body}\n}}", "utf-8")
    report = checked(f"{FIXED} --insert_op_conf=aipp.cfg {options}")
    assert (ids(report), report.commands if report.errors else []) == (found, [])
    if found == ["aipp-unreadable"]:
        assert report.findings[0].location == ("aipp.cfg", 2)


def test_a_description_is_checked_too(folder):
    (folder / "op.json").write_text("[{]")
    report = checked("atc --singleop=op.json --output=ops/ --soc_version=Ascend310P3")
    assert [finding.location.file for finding in report.errors] == ["op.json"]


def test_a_model_that_cannot_be_read_gets_no_verdict(folder):
    (folder / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1")
    assert checked(FIXED).exit_status == 2


@pytest.mark.parametrize("text", ["atc --help", "atc --model='a", "python convert.py"])
def test_what_is_no_conversion_is_refused(text):
    with pytest.raises(UsageError):
        checked(text)


def test_from_the_shell():
    words = shlex.split(FIXED.replace("images", "x"))
    done = run("check", "--format", "json", "--", *words)
    assert (done.returncode, json.loads(done.stdout)["commands"]) == (1, [FIXED])
    done = run("check", "--soc", "Ascend310", "--", *words)
    assert (done.returncode, "--soc does not go with" in done.stderr) == (2, True)
