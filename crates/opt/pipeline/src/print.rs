//! Spells a pipeline so that `-passes` reads it back.

use crate::parse::{Stage, Step};
use crate::{Level, PASSES, Pipeline};
use lanewright_transform::Goal;

fn name(row: usize) -> String {
    PASSES[row].names[0].to_owned()
}

fn list(steps: &[Step]) -> String {
    let spell = |step: &Step| match step {
        Step::Pass(row) => name(*row),
        Step::Then(steps) => format!("then({})", list(steps)),
        Step::Tidy => "tidy".to_owned(),
    };
    Vec::from_iter(steps.iter().map(spell)).join(",")
}

fn spell(stage: &Stage) -> String {
    match *stage {
        Stage::Functions(ref steps) => format!("function({})", list(steps)),
        Stage::BottomUp { inline, ref steps, attributes } => {
            let parts = [
                inline.map(name),
                (!steps.is_empty()).then(|| format!("function({})", list(steps))),
                attributes.map(name),
            ];
            format!("cgscc({})", Vec::from_iter(parts.into_iter().flatten()).join(","))
        }
        Stage::Module(row) => name(row),
        Stage::Verify => "verify".to_owned(),
    }
}

impl std::fmt::Display for Pipeline {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let run = |stages: &[(Goal, Stage)]| {
            let (goal, text) = (stages[0].0, Vec::from_iter(stages.iter().map(|stage| spell(&stage.1))).join(","));
            let level = Level::NAMES.iter().find(|row| row.1.goal() == goal && goal != Goal::Speed);
            level.map_or(text.clone(), |row| format!("level<{}>({text})", row.0))
        };
        out.write_str(&Vec::from_iter(self.stages.chunk_by(|first, second| first.0 == second.0).map(run)).join(","))
    }
}
