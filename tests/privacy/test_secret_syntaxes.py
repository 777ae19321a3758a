"""Secrets planted in generated syntaxes reach no output. Every one is made up."""

import json
import random
import string

import pytest
from support import run

from logscope.privacy.redaction import Redactor
from logscope.privacy.secrets import mask, masked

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
    "assert settings.{n} == '{v}'",
    "{n},{v}",
    "serve --{n} first-one-0123456789 {v}",
    "serve --{n} \\\n  {v}",
    "- --{n}\n- {v}",
    "{n}: |\n  {v}",
    "<{n}>\n{v}",
    "USER {n}\nme {v}",
    "+ {n}={v}\n+ [ -z {v} ]",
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
    "https_proxy=me:{v}@proxy:8080",
    "Authorization: OBS ABCDEFGHIJKLMNOPQRST:{v}",
    "curl -b 'session={v}' example.org",
    "echo 'root:{v}' | chpasswd",
    "twine upload -u me -p {v}",
    "mc alias set store http://store me {v}",
    "smbclient //a/b -U me%{v}",
    "ftp.login('me', '{v}')",
    'wandb.login(key="{v}")',
    "mount -o username=me,pass={v} a b",
    "openssl rsa -passin pass:{v}",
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
        assert secret[4:14] not in "".join(masked(logged.split("\n"))), text
        assert secret[4:14] not in "".join(masked(text.split("\n"))), text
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
    lines = list(planted(command, 150))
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
        "token = tokenizer.decode(ids[0]); password: command not found; sk-learn-extras-0123456789",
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
        ("/mnt/c/Users/Wei Zhang/a /home/CORP\\jdoe/b", "/mnt/c/Users/user-1/a /home/user-2/b"),
        ("file:///home/%E5%BC%A0%E4%B8%89/a", "file:///home/user-1/a"),
        ("IP 10.20.30.46.29500 > addr2001:db8:85a3::8a2e:1", "IP ip-1.29500 > addrip-2"),
        (
            "SLURM_NODELIST=gpuz[01-04]; Linux ecs-a1 5.10.0",
            "SLURM_NODELIST=host-1[01-04]; Linux host-2 5.10.0",
        ),
        ("-rw-r--r-- 1 lihua staff 12 Jan 5 a.om", "-rw-r--r-- 1 user-1 staff 12 Jan 5 a.om"),
        ("张三@atlas:~$ ls", "user-1@host-1:~$ ls"),
        ("hostIp10.1.2.9, to192.168.0.7, 地址10.1.2.9", "hostIpip-1, toip-2, 地址ip-1"),
    ],
)
def test_redaction_in_any_script_and_home(text, expected):
    assert Redactor()(text) == expected
