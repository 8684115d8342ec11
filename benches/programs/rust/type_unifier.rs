// Solves equations between type terms by unification with an occurs check.
use std::rc::Rc;

struct Rng(u64);
impl Rng {
    fn below(&mut self, n: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % n
    }
}

enum Type { Int, Var(usize), List(Rc<Type>), Function(Rc<Type>, Rc<Type>) }
enum Failure { Mismatch, Infinite }
struct Solver { bindings: Vec<Option<Rc<Type>>> }

impl Solver {
    fn resolve(&self, t: &Rc<Type>) -> Rc<Type> {
        match **t {
            Type::Var(v) => self.bindings[v].as_ref().map_or_else(|| t.clone(), |bound| self.resolve(bound)),
            _ => t.clone(),
        }
    }
    fn occurs(&self, var: usize, t: &Rc<Type>) -> bool {
        match &*self.resolve(t) {
            Type::Int => false,
            Type::Var(v) => *v == var,
            Type::List(item) => self.occurs(var, item),
            Type::Function(from, to) => self.occurs(var, from) || self.occurs(var, to),
        }
    }
    fn unify(&mut self, a: &Rc<Type>, b: &Rc<Type>) -> Result<(), Failure> {
        let (a, b) = (self.resolve(a), self.resolve(b));
        match (&*a, &*b) {
            (Type::Int, Type::Int) => {}
            (Type::Var(x), Type::Var(y)) if x == y => {}
            (Type::Var(v), _) if self.occurs(*v, &b) => return Err(Failure::Infinite),
            (Type::Var(v), _) => self.bindings[*v] = Some(b),
            (_, Type::Var(_)) => self.unify(&b, &a)?,
            (Type::List(x), Type::List(y)) => self.unify(x, y)?,
            (Type::Function(p, r), Type::Function(q, s)) => self.unify(p, q).and_then(|()| self.unify(r, s))?,
            _ => return Err(Failure::Mismatch),
        }
        Ok(())
    }
}

fn generate(rng: &mut Rng, depth: usize) -> Rc<Type> {
    Rc::new(match rng.below(if depth == 0 { 4 } else { 12 }) {
        0 => Type::Int,
        1..=3 => Type::Var(rng.below(60)),
        4 => Type::List(generate(rng, depth - 1)),
        _ => Type::Function(generate(rng, depth - 1), generate(rng, depth - 1)),
    })
}

fn main() {
    let (mut rng, mut outcomes) = (Rng(7), [0; 3]);
    for _ in 0..9000 {
        let mut solver = Solver { bindings: vec![None; 60] };
        let terms: Vec<_> = (0..40).map(|_| generate(&mut rng, 4)).collect();
        for pair in terms.windows(2) {
            outcomes[solver.unify(&pair[0], &pair[1]).map_or_else(|f| f as usize + 1, |()| 0)] += 1;
        }
    }
    println!("{outcomes:?}");
}
