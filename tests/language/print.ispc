// prints: -1 4294967295 true 1.500000 0.250000 -9000000000
// prints: [0,1,2,3] [true,false,true,false]
// prints: [((0.000000)),0.500000,((1.000000)),((1.500000))] [_________,false,_________,_________]
// prints: "AB" \ joined 7s
export uniform int main() {
    print("% % % % % %\n", (uniform int8)-1, 0xffffffff, true, 1.5f16, 0.25d, -9000000000);
    bool even = programIndex % 2 == 0;
    print("% %\n", programIndex, even);
    float half = programIndex * 0.5;
    if (programIndex == 1) {
        print("% %\n", half, even);
        assert(programIndex == 1);
    }
    print("\"\x41\102\" \\ " "joined %s\n", 7);
    return 0;
}
