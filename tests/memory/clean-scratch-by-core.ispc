// expect: clean
// Many tasks, and tasks that they launch, share scratch memory that has a slot for each core.
task void count(uniform int scratch[]) { scratch[threadIndex] += threadIndex < threadCount ? 1 : 100; }
task void spread(uniform int scratch[]) {
    launch[3] count(scratch);
    scratch[threadIndex] += 1;
}
export uniform int main() {
    uniform int *uniform scratch = uniform new uniform int[num_cores()];
    memset(scratch, 0, 4 * num_cores());
    launch[20] spread(scratch);
    sync;
    uniform int total = 0;
    for (uniform int core = 0; core < num_cores(); ++core)
        total += scratch[core];
    delete[] scratch;
    return total - 80;
}
