name: Wrong diagnosis or advice / 诊断或建议有误
description: logscope blamed the wrong line, missed a failure, or gave advice that did not help.
body:
  - type: markdown
    attributes:
      value: >-
        `--redact` hides keys, user names, hosts and addresses, but not project or model names.
        Read what you paste. / `--redact` 会隐藏密钥、用户名、主机名和地址，但不会隐藏项目名和模型名，粘贴前请先检查。
  - type: textarea
    id: report
    attributes:
      label: Report / 诊断报告
      description: "`logscope explain LOG --why -C 5 --format markdown --redact`"
    validations:
      required: true
  - type: textarea
    id: cause
    attributes:
      label: The real cause, and what fixed it, if you know / 真正的原因和解决办法（如已知）
  - type: textarea
    id: machine
    attributes:
      label: Machine / 机器信息
      description: "`logscope doctor --format markdown --redact`, on the machine that failed / 在出错的机器上执行"
  - type: input
    id: version
    attributes:
      label: Version / 版本
      description: "`logscope --version`"
    validations:
      required: true
