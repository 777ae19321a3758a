"""Masking and redaction. Every secret, name and address here is made up."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from oplogs import op, refused, tensor
from support import explain, run

from logscope.findings import Evidence, Rank, Report
from logscope.privacy.redaction import Redactor, redacted
from logscope.privacy.secrets import mask, mask_continued, mask_part, masked
from logscope.render.spreadsheet import safe_cell

FORMATS = ["text", "json", "markdown", "github", "junit", "html"]
RANDOM = "q7Zk2Lm9Xw4Rt8Bv1Nc6Hs3Jd5"
KEY_ROW = (RANDOM * 3)[:64]


@pytest.fixture(autouse=True)
def another_machine(monkeypatch):
    monkeypatch.setattr("platform.node", lambda: "thisbox")
    monkeypatch.setenv("USER", "thisuser")


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("export HF_TOKEN={} done", "s3cr3tvalue"),
        ('declare -x MODELSCOPE_API_TOKEN="{}"', "plainletters"),
        ("environ({{'AWS_SECRET_ACCESS_KEY': '{}', 'A': 'b'}})", "wJa/K7MDENG+bPx"),
        ('{{\\"access_token\\": \\"{}\\"}}', RANDOM),
        ("os.environ['API_KEY'] = '{}'", RANDOM),
        ("DASHSCOPE_KEY={}", RANDOM),
        ("AK={} region=cn", "HPUA7Z2K9M4X1B6C8D3E"),
        ("sk: {}", RANDOM),
        ("SK2={}", RANDOM),
        ("obsSk={}", RANDOM),
        ('{{"bucketAK": "{}"}}', "HPUA7Z2K9M4X1B6C8D3E"),
        ("obsutil config --sk {} -e x", RANDOM),
        ("Access={}, SignedHeaders=host", "HPUA7Z2K9M4X1B6C8D3E"),
        ("GET /a?Expires=1&Signature={}&b=2", RANDOM + "%3D"),
        ("GET /a?token={}&b=2", "abcdefgh"),
        ("X-Auth-Token: {}", RANDOM),
        ("invalid token {} for this repo", RANDOM),
        ("check failed, token[{}], rank[1]", RANDOM),
        ("'Authorization': 'Basic {}'", "dXNlcjpwYXNz"),
        ("Authorization: {}", RANDOM),
        ("-H 'Cookie: sid={}' -X GET", "a1; b=2"),
        ("sent Bearer {} to it", "s3cr3tvalue"),
        ("got {} back", "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2ln"),
        ("cloning https://me:{}@example.org/a.git", "p@ss:w0rd"),
        ("cloning https://{}@example.org/a.git", RANDOM),
        ("redis://:{}@cache:6379/0", "pw"),
        ("vllm serve m --api-key {} --port 8000", "token-abc123"),
        ("docker login -u me -p {} registry", "letmein"),
        ("sshpass -p {} ssh a", "letmein"),
        ("curl -u me:{} example.org", "letmein"),
        ("password={} user=me", "a&b,c(1"),
        ("password: {}", "123456"),
        ('"password": "{}"', "two words"),
        ("Uid=me;Pwd={};Db=x", "letmein"),
        ("DB_PASS={}", "$ecret1"),
        ("登录失败，密码：{}，请重试", "Abc@1234"),
        ("using {} now", "hf_" + RANDOM),
        ("using {} now", "ghp_" + RANDOM),
        ("using {} now", "glpat-" + RANDOM),
        ("using {} now", "sk-proj-" + RANDOM),
        ("-----BEGIN RSA PRIVATE KEY-----{}-----END RSA PRIVATE KEY-----", f"\\n{RANDOM}\\n"),
        ("12:00:01 {}", KEY_ROW),
    ],
)
def test_a_secret_is_masked_and_nothing_else(form, secret):
    assert mask(form.format(secret)) == form.format("*" * len(secret))


@pytest.mark.parametrize(
    "text",
    [
        "token id 151643 is out of range; max_tokens=4096, num_tokens: 1048576",
        "eos_token='<|im_end|>', pad_token=[PAD], bos_token=startoftext, token=151643",
        "tokenizer=Qwen/Qwen2.5-7B-Instruct, hf_token=None, use_auth_token=True",
        "Invalid token: expected a number. Time to first token: 1234.56ms",
        "from_pretrained(name, token=token, api_key=self.api_key, password=getpass())",
        "export HF_TOKEN=$HF_TOKEN API_KEY=${KEY} or HF_TOKEN=<your token>",
        "--token option is unknown, --password is required, --tokenizer /models/a1b2c3d4",
        "fusion_pass=ConvBatchnormFusionPass, pass: ConstantFoldingPass",
        "PWD=/data/run1 OLDPWD=/data task=classification1 mask: 0x7fffffff",
        "KeyError: key=model.layers.0.weight, tiling_key=1000000000000000001",
        "/etc/passwd: No such file; Password: Permission denied",
        "disk-usage-of-the-task-queue-is-high hf_hub_download_with_retries_enabled",
        "Bearer authentication failed at http://example.org:8000/v1?user=a@b",
        "private_key=/etc/ssl/server.key sha256 " + "ab12" * 16,
    ],
)
def test_innocent_words_stay(text):
    assert mask(text) == text


@given(
    st.lists(
        st.sampled_from(["token", "password", "=", ": ", '"', "'", " ", RANDOM, "@", "://", "密码"])
    )
)
def test_a_mask_keeps_places_true(parts):
    text = "".join(parts)
    assert all(a == b or b == "*" for a, b in zip(text, mask(text), strict=True))


def test_a_secret_is_known_apart_from_its_name():
    assert mask_part("s3cr3tvalue", "bad option --token=s3cr3tvalue") == "*" * 11
    assert mask_part("3", "token=s3cr3tvalue on device 3") == "3"
    assert masked(["password=Tr0ub4dor", "Tr0ub4dor was refused"])[1] == "********* was refused"
    key = ["-----BEGIN PRIVATE KEY-----", KEY_ROW, "Zm9v==", "-----END PRIVATE KEY-----"]
    assert masked(mask_continued(key)) == [key[0], "*" * 64, "******", key[3]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "/home/lihua/a.py, /data/lihua/b, /home/wang/c",
            "/home/user-1/a.py, /data/user-1/b, /home/user-2/c",
        ),
        ("C:\\Users\\lihua\\a.onnx USER=lihua", "C:\\Users\\user-1\\a.onnx USER=user-1"),
        ("/home/test/a: the test failed", "/home/user-1/a: the test failed"),
        ("(base) lihua@atlas-07:~$ ssh root@10.2.3.4", "(base) user-1@host-1:~$ ssh root@ip-1"),
        ("mail li.hua+x@example.com.cn now", "mail email-1 now"),
        (
            "10.0.0.1:29500 -> 10.0.0.12, tag[AllReduce_10.0.0.1%eth0_60000]",
            "ip-1:29500 -> ip-2, tag[AllReduce_ip-1%eth0_60000]",
        ),
        ("[fe80::1a2b:3c4d]:80 and ip:2001:db8:0:0:0:0:0:1.", "[ip-1]:80 and ip:ip-2."),
        ("ether 02:42:AC:11:00:02 mac:02:42:ac:11:00:02", "ether mac-1 mac:mac-1"),
        ("peer 8.0.0.1, and 8.8.8.8", "peer ip-1, and ip-2"),
        ("tcp://trainer:29500 MASTER_ADDR=trainer", "tcp://host-1:29500 MASTER_ADDR=host-1"),
        ("atlas-07: failed; see logs/atlas-07/plog", "host-1: failed; see logs/host-1/plog"),
        ("  host      : atlas", "  host      : host-1"),
        ("srun: error: cn012: task 3: Killed", "srun: error: host-1: task 3: Killed"),
        (
            "Jan  5 10:00:00 atlas kernel: Out of memory",
            "Jan  5 10:00:00 host-1 kernel: Out of memory",
        ),
        ("no route to obs.example.com", "no route to host-1"),
        ("on thisbox in /data/thisuser/x", "on host-1 in /data/user-1/x"),
        ("https://me:pw@example.org/a", "https://user-1:**@host-1/a"),
    ],
)
def test_redaction(text, expected):
    assert Redactor()(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "CANN 8.0.0.1, /opt/sdk/8.0.0.1/lib, driver version: 24.1.0.3, firmware 7.5.0.1.129",
        "torch_npu==2.1.0.10 libfoo.so.1.2.3.4 8.1.RC1.alpha002",
        "listening on 0.0.0.0:8000, 127.0.0.1, ::1 and localhost",
        "2026-01-05-10:00:00.123.456 12:34:56 at::native::add ai.onnx::11::Add Face::Add",
        "/home/HwHiAiUser/Ascend and /root/x; https://www.hiascend.com/document",
        "rank0: conv1 failed on node Conv_12 in model2.py:1234, host memory, node_name=fc1",
        "onnx.onnx_cpp2py_export.checker.ValidationError: a @ b, memcpy@GLIBC_2.14, image@sha256:ab",
        "PCI 0000:c1:00.0 in torch.utils.data.io_helper",
    ],
)
def test_what_names_nobody_stays(text):
    assert Redactor()(text) == text


def test_marks_follow_their_values():
    text = "/home/a-long-name/x 10.20.30.40 lacks libfoo.so"
    marks = tuple(
        (text.index(part), text.index(part) + len(part)) for part in ("20.30", "libfoo.so")
    )
    line = redacted(Evidence("f", 1, text, (0, len(text)), marks))
    assert [line.text[a:b] for a, b in line.marks] == ["ip-1", "libfoo.so"]
    assert line.focus == (0, len(line.text))


def test_a_name_is_hidden_before_the_place_that_gives_it_away():
    found = explain("ValueError: lihua may not use atlas\n").findings
    report = Report(found, [], ["see /home/lihua"], ranks=[Rank(0, "failed", "atlas")])
    hidden = redacted(report, hosts=["atlas"])
    assert hidden.findings[0].title == "ValueError: user-1 may not use host-1"
    assert hidden.ranks == [Rank(0, "failed", "host-1")]


@pytest.mark.parametrize("output", FORMATS)
def test_every_format_masks_and_redacts(tmp_path, output):
    log = tmp_path / "10.9.8.7" / "token=s3cr3tname.log"
    log.parent.mkdir()
    log.write_text(
        "+ export API_KEY=s3cr3tbefore in /home/wangwu\n"
        "ValueError: /home/lihua/a cannot reach 10.9.8.7 with password=s3cr3tvalue\n"
    )
    plain = run("explain", log, tmp_path / "gone-password=s3cr3tgone", "--format", output)
    assert "s3cr3t" not in plain.stdout + plain.stderr
    assert "lihua" in plain.stdout
    hidden = run("explain", log, tmp_path / "lihua.log", "--format", output, "--redact")
    assert "ip-1" in hidden.stdout
    for private in ("s3cr3t", "lihua", "wangwu", "10.9.8.7"):
        assert private not in hidden.stdout + hidden.stderr


@pytest.mark.parametrize(
    "arguments",
    [["diff"], ["diff", "--format", "json"], ["explain"], ["explain", "--format", "html"]],
)
def test_descriptors_are_masked(arguments):
    model = op(inputs=[tensor()], attrs="url = https://me:s3cr3tvalue@example.org")
    call = op(inputs=[tensor()], attrs="url = other")
    done = run(*arguments, stdin=str(refused(model, call, path=f"hf_{RANDOM}/a.om")))
    assert "https://me:****" in done.stdout
    assert "s3cr3t" not in done.stdout
    assert RANDOM not in done.stdout


def test_redaction_leaves_identifiers_to_programs():
    log = "ValueError: cannot open /home/python-exception/error\n"
    [finding] = json.loads(run("explain", "--redact", "--format", "json", stdin=log).stdout)[
        "findings"
    ]
    assert (finding["id"], finding["title"]) == (
        "python-exception",
        "ValueError: cannot open /home/user-1/error",
    )


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"])
def test_a_formula_becomes_text(cell):
    assert safe_cell(cell).startswith("'")
    assert safe_cell(cell).isprintable()
    assert safe_cell(f"a {cell.strip()}") == f"a {cell.strip()}"
