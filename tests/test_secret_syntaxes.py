"""Secrets planted in generated syntaxes reach no output. Every one is made up."""

import json
import random
import string

import pytest
from support import run

from logscope.privacy.redaction import Redactor
from logscope.privacy.secrets import mask, mask_lines

NAMES = ["api_key", "HF_TOKEN", "password", "accessToken", "client-secret", "db.passwd", "SK"]
NAMES += ["AWS_SECRET_ACCESS_KEY", "X-Api-Key", "MYSQL_PWD", "SECRET_KEY_BASE", "refresh_token"]
SYNTAXES = [
    "{n}={v}",
    "{n}:    {v}",
    "{n}         = {v}",
    "{n}\t{v}",
    "{n}      {v}",
    "{n} ................ {v}",
    "| {n} | {v} |",
    "{n} -> {v}",
    "{n}: str = '{v}'",
    "{n}=SecretStr('{v}')",
    "{n}=b'{v}'",
    "{{'{n}': ['{v}']}}",
    "{{'{n}': ['first-one', '{v}']}}",
    '{{"{n}" : "{v}"}}',
    "('{n}', '{v}')",
    "[(b'{n}', b'{v}')]",
    'setenv("{n}", "{v}", 1)',
    "['serve', '--{n}', '{v}']",
    '["serve","--{n}={v}"]',
    "serve --{n} {v} --port 80",
    "serve --{n} '{v}'",
    '{{"name": "{n}", "value": "{v}"}}',
    '{{"value": "{v}", "name": "{n}"}}',
    "EnvVar{{Name:{n},Value:{v},}}",
    "name={n} value={v}",
    "<{n}>{v}</{n}>",
    '<{n} type="s"><![CDATA[{v}]]></{n}>',
    '<property name="{n}" value="{v}"/>',
    "<name>{n}</name><value>{v}</value>",
    "https://example.org/a?x=1&{n}={v}&y=2",
    "- name: {n}\n  value: {v}",
    '"{n}": [\n  "{v}"',
]
NAMELESS = [
    "('Authorization', 'Basic {v}')",
    "Proxy-Authorization: Bearer {v}",
    "sshpass -p{v} ssh a",
    "['sshpass', '-p', '{v}', 'ssh']",
    "mysql -u root -p{v} db",
    "redis-cli -h cache -a {v} ping",
    "['docker', 'login', '-u', 'me', '-p', '{v}']",
    "echo {v} | docker login --password-stdin",
    "wandb login {v}",
    "obsutil config -i=ABCDEF -k={v} -e=obs",
    "postgres://me:a/{v}@db:5432/x",
    "me:{v}@tcp(db:3306)/x",
    "auth=('me', '{v}')",
    "CREATE USER me IDENTIFIED BY '{v}'",
    "machine example.org login me password {v}",
    "Incorrect API key provided: {v}.",
    "using npm_{v}",
    "using AIza{v}",
]


def planted(seed, count):
    """Error lines, and the secret in each."""
    rng = random.Random(seed)
    for number in range(count):
        forms = SYNTAXES + NAMELESS
        alphabet = rng.choice([string.ascii_letters + string.digits, "0123456789abcdef"])
        secret = "".join(rng.choices(alphabet, k=rng.randint(20, 40))) + "a1"
        text = forms[number % len(forms)].format(n=rng.choice(NAMES), v=secret)
        yield f"ERROR: {''.join(rng.choices('ghijklmn', k=8))} refused {text}", secret


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_secret_is_masked(seed):
    for text, secret in planted(seed, 400):
        logged = text.replace("\n", "\n12:00:01 INFO ")
        assert secret[4:14] not in "".join(mask_lines(logged.split("\n"))), text
        assert secret[4:14] not in "".join(mask_lines(text.split("\n"))), text
        if "\n" not in text:
            assert secret[4:14] not in mask(json.dumps({"log": text.replace("\t", "  ")})), text


@pytest.mark.parametrize(
    "command",
    [
        *(f"explain -v --why --format {name}" for name in ("text", "json", "markdown", "html")),
        *(f"explain -v --format {name}" for name in ("github", "junit")),
        *(f"events --format {name}" for name in ("table", "csv", "jsonl", "digest")),
        "triage --format json -",
        "run -v --format json -- sh -c cat;false",
    ],
)
def test_no_output_holds_a_planted_secret(command):
    lines = list(planted(command, 100))
    log = "".join(f"{text}\n" + "plain output\n" * 45 for text, _ in lines)
    done = run(*command.split(), stdin=log)
    shown = done.stderr if command.startswith("run") else done.stdout + done.stderr
    assert "refused" in shown
    assert not [text for text, secret in lines if secret[4:14] in shown]


@pytest.mark.parametrize(
    "text",
    [
        "cache key=9e31943a1a48bf81ddff1fc6379e0be3, key: GatherV3_9e31943a1a48bf81ddff1fc6379e0be3_high_performance_10330",
        "pass[RemoveRedundantTransposeV2FusionPass], pass:MatMulBiasAddFusionPass var_key = GatherV2/axis2_3",
        "required: ['username', 'password', 'database']; tokens: ['hello', 'world']",
        "max_new_tokens ........ 4096 | token | 151643 | key    model.layers.0.mlp.down_proj",
        "['serve', '--api-key', '--port', '8000']; mysql -u root -p db",
        "see http://example.org:8080/a/b@c and ssh://git@example.org/a.git",
    ],
)
def test_hashes_names_and_counts_stay(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/home/张三/a.py 由张三运行", "/home/user-1/a.py 由user-1运行"),
        ("/homes/wangwu/a /nfs_home/zhao/b", "/homes/user-1/a /nfs_home/user-2/b"),
        ("/data/users/müller/x /home/Иван", "/data/users/user-1/x /home/user-2"),
        ("C:\\Users\\Li Hua\\a.onnx", "C:\\Users\\user-1\\a.onnx"),
        ("张三@atlas:~$ ls", "user-1@host-1:~$ ls"),
        ("hostIp10.1.2.9, to192.168.0.7, 地址10.1.2.9", "hostIpip-1, toip-2, 地址ip-1"),
    ],
)
def test_redaction_in_any_script_and_home(text, expected):
    assert Redactor()(text) == expected
