// flags: --enable-llvm-intrinsics
struct Pair { int a, b; };

void check(int v, Pair pair) {
    @llvm.x86.avx512.mask.compress(v); //~ error: needs a target with `avx512skx`
    @llvm.aarch64.neon.sqrdmulh(v, v); //~ error: does not exist on
    @llvm.ispc.packmask(v); //~ error: not supported
    @llvm.fptosi.sat.v3i32(1.0); //~ error: no type holds the result
    @llvm.x86.rdrand.32(); //~ error: no type holds the result
    @llvm.ctpop(pair); //~ error: cannot take
}
