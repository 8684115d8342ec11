struct Node { float weight; uniform Node *uniform next; };
uniform int visits = 3;

noinline float halve(Node node, uniform int rounds) {
    int lane = programIndex;
    if (lane >= 2) {
        float doubled = 2 * node.weight;
        node.weight = doubled / 4;
    }
    return node.weight + rounds;
}

export uniform int main() {
    Node node = {programIndex + 0.5f, NULL};
    return reduce_add(halve(node, 7)) == 33 ? 0 : 1;
}
