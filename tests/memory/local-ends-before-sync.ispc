// expect: data-race line 11 lane -
#ifdef FIXED
#define WAIT sync
#else
#define WAIT 
#endif
task void fill(uniform int out[]) { out[0] = 1; }
export uniform int main() {
    {
        uniform int row[2];
        launch fill(row); WAIT; // BUG
    }
    return 0;
}
