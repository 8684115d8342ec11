// expect: leak line 12 lane -
#ifdef FIXED
#define KEEP head
#else
#define KEEP NULL
#endif
struct Node {
    uniform Node *uniform next;
};
uniform Node *uniform kept;
export uniform int main() {
    uniform Node *uniform head = uniform new uniform Node; // BUG
    head->next = uniform new uniform Node;
    kept = KEEP;
    return 0;
}
