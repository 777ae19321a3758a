"""Phrases of `logscope code`."""

from logscope.phrases import Phrases

PHRASES: Phrases = {
    "what": (
        "name a code, such as `logscope code E19010`, or use --search WORDS or --all",
        "请给出错误码，例如 `logscope code E19010`，或使用 --search 关键词、--all",
    ),
    "unknown": ("`{code}` is no code or rule that logscope knows.", "logscope 不认识 `{code}`。"),
    "component": ("By its form, it comes from {component}.", "从格式看，它来自 {component}。"),
    "near": ("Near matches: {codes}.", "相近的有：{codes}。"),
    "try-toolkit": (
        "With --cann DIR, the installed toolkit's own table is read too.",
        "加 --cann 目录 可同时查询已安装 toolkit 自带的错误码表。",
    ),
    "no-match": ("Nothing holds all of those words.", "没有同时包含这些词的条目。"),
    "no-table": (
        "There is no conf/error_manager/error_code.json under {folder}.",
        "{folder} 下没有 conf/error_manager/error_code.json。",
    ),
    "bad-table": ("{file} cannot be read: {reason}", "无法读取 {file}：{reason}"),
    "from-toolkit": (
        "these are the words of the installed toolkit's own table",
        "以上内容来自已安装 toolkit 自带的错误码表",
    ),
    "several": (
        "{n} answers: the component, the release or the message's words tell which is yours",
        "共 {n} 条：请根据组件、版本或报错原文判断是哪一条",
    ),
    "look-for": ("look for", "应查找"),
    "related": ("related", "相关"),
    "releases": ("releases {releases}", "版本 {releases}"),
    "seen-as": (
        "an internal code, which callers see as {public}: {meaning}",
        "内部错误码，调用方看到的是 {public}：{meaning}",
    ),
    "symbol-only": (
        "a status inside {component}; only its symbol is known",
        "{component} 内部的状态码，目前只知道它的符号名",
    ),
    "ge-layout": (
        "a GE status: {side} side, {module} module, value {value}",
        "GE 状态码：{side} 侧，{module} 模块，取值 {value}",
    ),
    "core-layout": (
        "bit {bit} of an AI Core `error code`, from the {unit}; newer chips use another layout",
        "AI Core `error code` 的第 {bit} 位，来自{unit}；较新的芯片使用另一种位布局",
    ),
    "no-bit": (
        "as an AI Core `error code`, no error bit is set: the kernel timed out or trapped",
        "作为 AI Core 的 `error code`，表示没有任何错误位：算子超时或主动触发了 trap",
    ),
    "unit-bus": ("bus", "总线"),
    "unit-scalar": ("scalar unit", "标量单元"),
    "unit-cube": ("cube unit", "矩阵（Cube）单元"),
    "unit-fetch": ("instruction fetch", "取指单元"),
    "unit-mte": ("data transfer unit (MTE)", "数据搬运单元（MTE）"),
    "unit-vector": ("vector unit", "向量单元"),
    "torch-layout": (
        "{first} is torch_npu's part {part}, and {rest} the kind of error, {kind}",
        "{first} 表示 torch_npu 的 {part} 模块，{rest} 表示错误类别 {kind}",
    ),
    "torch-look-for": (
        "The exception's own text just above it, and any `error code is N` or E-code there.",
        "它上方的异常文字，以及其中的 `error code is N` 或 E 开头的错误码。",
    ),
    "torch-param": ("torch_npu refused a parameter", "torch_npu 拒绝了某个参数"),
    "torch-type": ("torch_npu refused a type", "torch_npu 不接受某个类型"),
    "torch-value": ("torch_npu refused a value", "torch_npu 不接受某个取值"),
    "torch-ptr": ("torch_npu met a null or invalid pointer", "torch_npu 遇到空指针或无效指针"),
    "torch-internal": ("a check inside torch_npu failed", "torch_npu 内部检查失败"),
    "torch-memory": ("torch_npu could not get or use memory", "torch_npu 申请或使用内存失败"),
    "torch-not_support": ("torch_npu lacks this feature", "torch_npu 不支持该功能"),
    "torch-not_found": ("torch_npu did not find what it needs", "torch_npu 找不到所需资源"),
    "torch-unavail": ("something torch_npu needs is unavailable", "torch_npu 所需的资源不可用"),
    "torch-syscall": ("a system call of torch_npu failed", "torch_npu 的系统调用失败"),
    "torch-timeout": ("torch_npu waited too long", "torch_npu 等待超时"),
    "torch-permission": ("torch_npu lacks a permission", "torch_npu 缺少权限"),
    "torch-acl": ("an ACL call of torch_npu failed", "torch_npu 调用 ACL 失败"),
    "torch-hccl": ("an HCCL call of torch_npu failed", "torch_npu 调用 HCCL 失败"),
    "torch-ge": ("a graph engine call of torch_npu failed", "torch_npu 调用图引擎失败"),
    "role-start": ("a line that begins a command", "标志命令开始的日志行"),
    "role-success": ("a command's verdict of success", "命令成功的结论行"),
    "role-failure": ("a command's verdict of failure", "命令失败的结论行"),
    "role-recovery": ("a line that skips the error before it", "表示已跳过前一个错误的日志行"),
    "role-harmless": ("lines that only sound like failures", "看似失败、实则无害的日志行"),
    "role-after-effect": ("lines that follow from an earlier failure", "由更早的失败引起的日志行"),
    "role-cause": ("a line that states a cause", "说明原因的日志行"),
    "role-wrapper": ("lines that only pass a failure on", "只是向上传递失败的日志行"),
    "role-detail": ("lines that lend facts to a finding", "为结论补充信息的日志行"),
    "id-unrecognised": (
        "no rule or code knows the line; it was chosen by the log's structure and words",
        "没有规则或错误码与这一行匹配，它是根据日志结构和措辞选出的",
    ),
    "id-python-exception": (
        "a Python exception that no rule ties to the Ascend stack",
        "Python 异常，没有规则表明它与昇腾软件栈有关",
    ),
    "id-device-log-errors": (
        "errors in a log that all jobs on a device share",
        "设备上所有任务共用的日志中的报错",
    ),
}
