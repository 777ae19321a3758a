"""Writes the log root of a multi-rank job. The lines are reconstructed from HCCL's formats."""

from datetime import datetime, timedelta

from support import record

FAULT = (
    "The error from device(chipId:0, dieId:0), serial number is 1, there is an aivec error exception, core id is 2, error code = 0x800000, dump info: pc",
    "The extend info: errcode:(0x800000, 0, 0) errorStr: The DDR address of the MTE instruction is out of range.",
    "Aicore kernel execute failed, device_id=0, stream_id=2, report_stream_id=2, task_id=9, flip_num=0, fault kernel_name=Tile_0123456789abcdef0123_1",
)


class Job:
    """Two ranks a host, with the same pids on every host."""

    def __init__(self, folder, size=4, day=5, supplied=None, skews=()):
        self.folder, self.size, self.day, self.skews = folder, size, day, dict(skews)
        self.name = f"192.0.2.1%eth0_60000_0_17676{day:02}200000000"
        for rank in range(size) if supplied is None else supplied:
            host, device = self.place(rank)
            self.note(
                rank,
                f"SetupAgent rankNum[{size}], rank[{rank}], rootInfo identifier[{self.name}], server[{host}%eth0], "
                f"logicDevId[{device}], phydevId[{device}], deviceIp[{self.device_ip(rank)}]",
            )

    def place(self, rank):
        return f"192.0.2.{1 + rank // 2}", rank % 2

    def device_ip(self, rank):
        return f"198.51.100.{rank + 1}"

    def note(self, rank, message, after=0, module="HCCL"):
        return self._write(rank, "run", message, "INFO", after, module)

    def error(self, rank, *messages, after=1900, module="HCCL"):
        for message in messages:
            self._write(rank, "debug", message, "ERROR", after, module)
        return self

    def _write(self, rank, section, message, level, after, module):
        start = datetime(2026, 1, self.day, 10) + timedelta(seconds=self.skews.get(rank // 2, 0))
        pid = 100 + rank % 2
        path = (
            self.folder / f"host{rank // 2}/{section}/plog/plog-{pid}_{start:%Y%m%d%H%M%S}000.log"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        time = f"{start + timedelta(seconds=after):%Y-%m-%d-%H:%M:%S}"
        with path.open("a") as file:
            file.write(record(message, level, pid, time, module))
        return self

    def fault(self, rank, after=60):
        return self.error(rank, *FAULT, after=after, module="RUNTIME")

    def wait(self, rank, peer, op="AllReduce", index=3, after=1900, group=None):
        return self.error(
            rank,
            f"Task run failed, base information is streamID:[3], taskID[7], taskType[Notify Wait], tag[{op}_{group or self.name}], index[{index}].",
            f"Task run failed, para information is notify id:[0x48], stage:[ffffffff], remote rank:[{peer}].",
            after=after,
        )

    def link(self, rank, dest, src, tls="", after=130):
        row = f"|  203.0.113.9({dest})  | 16666 | 203.0.113.8({src}) | 0 | client | time out |"
        return self.error(rank, row + (tls and f"  {tls}  | LinkInfo"), after=after)

    def heartbeat(self, rank, peer, state="Heartbeat Lost", after=1900):
        host, device = self.place(peer)
        return self.error(
            rank,
            f"Cluster Exception Location[IP/ID]:[{host}/{device}], ExceptionType:[{state} Occurred]",
            after=after,
        )

    def join(self, ranks, name, after=10):
        for place, rank in enumerate(ranks):
            self.note(
                rank,
                f"SetupAgent rankNum[{len(ranks)}], rank[{place}], rootInfo identifier[{name}]",
                after,
            )
        return self

    def rename(self):
        """Gather each process's lines in one file, under a name that CANN would not give."""
        for path in sorted(self.folder.rglob("plog-*"), reverse=True):
            with (path.parents[2] / f"{path.name.partition('_')[0][5:]}.txt").open("a") as file:
                file.write(path.read_text())
            path.unlink()
        return self

    def waits(self, peers):
        for rank, peer in peers.items():
            self.wait(rank, peer)
        return self
