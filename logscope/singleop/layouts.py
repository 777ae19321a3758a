"""Whether a tensor's format fits its shape."""

from logscope.singleop.fields import Fields

# Each letter of these is one dim.
_PLAIN = ("NCHW", "NHWC", "HWCN", "CHWN", "NCDHW", "NDHWC", "DHWCN", "DHWNC", "NC", "CN")
_TILED_RANKS = {"NC1HWC0": 5, "NC1HWC0_C04": 5, "NDC1HWC0": 6}
_LEAST_NZ_RANK = 4
_TILE_SIZES = (2, 4, 8, 16, 32, 64)


def check_layout(
    fields: Fields,
    layout: str | None,
    shape: list[int],
    origin_format: str | None,
    origin_shape: list[int] | None,
) -> None:
    _check_plain(fields, "format", layout, shape)
    if origin_shape:
        _check_plain(fields, "origin_format", origin_format, origin_shape)
    if layout not in (*_TILED_RANKS, "FRACTAL_NZ", "FRACTAL_Z") or shape == [-2]:
        return
    has_origin = "origin_format" in fields.node or "origin_shape" in fields.node
    if not _can_be_tiled(layout, shape):
        # At another rank the tiling may be meant, and the shape be what is wrong.
        names_the_rank = len(shape) == _TILED_RANKS.get(layout) and not has_origin
        edits = fields.respell("format", "ND") if names_the_rank else []
        fields.note("format-not-tiled", "format", edits, format=layout, shape=shape)
    elif not (origin_format and origin_shape):
        fields.note("origin-missing", "format", format=layout)


def _check_plain(fields: Fields, key: str, layout: str | None, shape: list[int]) -> None:
    # Scalars and vectors, such as a bias, commonly carry the format of the data beside them.
    if layout in _PLAIN and len(shape) > 1 and len(shape) != len(layout):
        fields.note("format-rank", key, format=layout, rank=len(shape), needed=len(layout))


def _can_be_tiled(layout: str | None, shape: list[int]) -> bool:
    if layout in _TILED_RANKS:
        return len(shape) == _TILED_RANKS[layout] and (shape[-1] < 0 or shape[-1] in _TILE_SIZES)
    return layout != "FRACTAL_NZ" or len(shape) >= _LEAST_NZ_RANK
