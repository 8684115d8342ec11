// Checking goes on after a syntax error, and what the error hides causes no others.

struct Point {
    float x;
    float y z; //~ error: expected `;`
    float w;
};

typedef float Row[4 +]; //~ error: expected an expression
const uniform int size = 3 + ; //~ error: expected an expression

float broken_head(float a, ) { return a; } //~ error: expected a declaration

float uses_what_is_hidden(Point p) {
    Row row;
    float values[size];
    return broken_head(p.x, p.y) + p.w + row[0] + values[0];
}

float goes_on_within_a_function(uniform int hidden) {
    {
        float hidden = (1; //~ error: expected `)`
        hidden = programIndex;
    }
    float next = 1 //~ error: expected `;`
    uniform int wrong = next; //~ error: convert
    for (int i = 0; i < ; i++) { //~ error: expected an expression
        if (i > 2) break;
    }
    return next + nowhere; //~ error: undeclared name `nowhere`
}

void lacks_a_brace(float x) {
    if (x > 0) {
        x = 1;
} //~ error: expected `}` before the next function

void is_still_checked(Point p) {
    lacks_a_brace(p.q); //~ error: no member `q`
}
