"""CANN's tensor formats, by the numbers that logs and om file names give them."""

# The formats that a single-op description may name.
ATC_FORMATS = {
    "NCHW": 0, "NHWC": 1, "ND": 2, "NC1HWC0": 3, "FRACTAL_Z": 4, "NC1C0HWPAD": 5, "NHWC1C0": 6,
    "FSR_NCHW": 7, "FRACTAL_DECONV": 8, "C1HWNC0": 9, "FRACTAL_DECONV_TRANSPOSE": 10,
    "FRACTAL_DECONV_SP_STRIDE_TRANS": 11, "NC1HWC0_C04": 12, "FRACTAL_Z_C04": 13, "CHWN": 14,
    "DECONV_SP_STRIDE8_TRANS": 15, "NC1KHKWHWC0": 17, "BN_WEIGHT": 18, "FILTER_HWCK": 19,
    "HWCN": 16, "LOOKUP_LOOKUPS": 20, "LOOKUP_KEYS": 21, "LOOKUP_VALUE": 22, "LOOKUP_OUTPUT": 23,
    "LOOKUP_HITS": 24, "MD": 26, "FRACTAL_NZ": 29, "NDHWC": 27, "NCDHW": 30, "DHWCN": 31,
    "DHWNC": 36, "NDC1HWC0": 32, "FRACTAL_Z_3D": 33, "FRACTAL_Z_3D_TRANSPOSE": 37, "CN": 34,
    "NC": 35, "FRACTAL_ZN_LSTM": 38, "FRACTAL_Z_G": 39,
}  # fmt: skip
FORMAT_NAMES = (
    {number: name for name, number in ATC_FORMATS.items()}
    | {-1: "UNDEFINED", 25: "C1HWNCoC0", 28: "FRACTAL_ZZ", 41: "ALL", 42: "NULL", 47: "NCL"}
    | {number: f"FRACTAL_NZ_C0_{size}" for number, size in enumerate((16, 32, 2, 4, 8), 50)}
)
