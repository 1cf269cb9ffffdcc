//! Breeds small worlds of rows toward the nodes that few reach, and tries each on both definitions.

use super::Comparison;
use super::coverage::Coverage;
use super::mutate::{Mutator, deciders, remove_row};
use super::side::{Trace, World};
use crate::eval::table::Table;
use crate::ir::{Expr, NodeId, Op};
use std::rc::Rc;

/// The work allowed, in nodes, rows and cells computed. Counting it, and not time, makes results repeat.
const BUDGET: usize = 4_000_000;
const MOST_TRIALS: usize = 6_000;
const STEPS_PER_CLIMB: usize = 40;
const MOST_SPREADS: usize = 20;
const MOST_MEMBERS: usize = 500;
/// A node may put out this many times the rows of the largest in the first world, and always the least limit.
const GROWTH: usize = 3;
const LEAST_LIMIT: usize = 48;

#[derive(Clone)]
struct Member {
    world: World,
    flowing: Vec<bool>,
}

/// A world, and the rows of each node of the first definition in it.
type Tried = (World, Vec<Table>);

struct Search<'s, 'c> {
    comparison: &'s mut Comparison<'c>,
    mutator: Mutator<'c>,
    coverage: Coverage<'c>,
    members: Vec<Member>,
    /// By side and node.
    deciders: [Vec<Vec<Expr>>; 2],
    readers: Vec<Vec<NodeId>>,
    /// By node: how often a difference has started there.
    spreads: Vec<usize>,
    work: usize,
    trials: usize,
}

/// Stops the search with a world in which the definitions differ.
type Found<T = ()> = Result<T, World>;

/// Returns how many branches of filters were reached, of how many. A mismatch is left in `comparison`.
pub(super) fn search<'c>(comparison: &mut Comparison<'c>, mutator: Mutator<'c>, start: World) -> (usize, usize) {
    let sides = comparison.sides;
    let mut readers = vec![Vec::new(); sides[0].pipeline.nodes.len()];
    for (id, node) in sides[0].pipeline.nodes.iter().enumerate().filter(|(id, _)| sides[0].obstacles[*id].is_none()) {
        node.inputs.iter().for_each(|input| readers[*input].push(id));
    }
    let deciders = sides.map(|side| side.pipeline.nodes.iter().map(deciders).collect());
    let coverage = Coverage::new(sides[0]);
    let mut search = Search {
        comparison,
        mutator,
        coverage,
        members: Vec::new(),
        deciders,
        spreads: vec![0; readers.len()],
        readers,
        work: 0,
        trials: 0,
    };
    if let Err(world) = search.run(start) {
        let world = search.shrink(world);
        search.comparison.mismatch = search.comparison.describe(&world);
    }
    search.coverage.filter_branches()
}

impl Search<'_, '_> {
    fn has_used(&self, percent: usize) -> bool {
        self.work * 100 >= BUDGET * percent || self.trials * 100 >= MOST_TRIALS * percent
    }

    fn run(&mut self, mut world: World) -> Found {
        for variant in 0..2 {
            self.mutator.add_family(&mut world, variant);
            let tried = self.attempt(world.clone(), true)?;
            if !self.mutator.can_add_rows() {
                break;
            }
            // Joins can multiply a few rows into thousands, which show nothing more and use up the budget.
            if let Some((_, tables)) = tried.filter(|_| variant == 0) {
                let limit = &mut self.comparison.conditions.limit;
                *limit = tables.iter().map(|table| GROWTH * table.len()).fold(LEAST_LIMIT, usize::max).min(*limit);
            }
        }
        let (side, is_open) =
            (self.comparison.sides[0], self.mutator.is_frozen.contains(&false) && self.comparison.is_worth_searching());
        let computable: Vec<_> = (0..self.readers.len()).filter(|id| side.obstacles[*id].is_none()).collect();
        while !self.members.is_empty() && !self.has_used(100) && is_open {
            let mut goals: Vec<_> = computable.iter().copied().filter(|id| !self.coverage.has_flowed(*id)).collect();
            // An output without rows matters more than anything else.
            let is_urgent = goals.iter().any(|id| self.readers[*id].is_empty());
            goals.retain(|id| !is_urgent || self.readers[*id].is_empty());
            match self.mutator.rng.choice(goals).filter(|_| !self.has_used(if is_urgent { 85 } else { 40 })) {
                Some(goal) => self.climb(goal)?,
                None => self.vary()?,
            }
            self.trials += 1;
        }
        Ok(())
    }

    /// Runs the first definition, and the second too if the world is new or `compares` is set.
    fn attempt(&mut self, world: World, compares: bool) -> Found<Option<Tried>> {
        let (side, conditions) = (self.comparison.sides[0], self.comparison.conditions);
        self.trials += 1;
        let Some(Trace { tables, work }) = self.comparison.run(0, &world) else {
            self.work += self.readers.len() + self.comparison.overflow.as_ref().map_or(0, |_| 4 * conditions.limit);
            return Ok(None);
        };

        let flowing = self.coverage.flowing(&tables);
        let is_new =
            self.coverage.record(&tables, &flowing, &side.evaluator(&world, conditions)) || self.members.is_empty();
        self.work += work * if is_new || compares { 2 } else { 1 };
        if (is_new || compares) && self.comparison.differs(&world, &tables) {
            return Err(world);
        }
        if is_new && self.members.len() < MOST_MEMBERS {
            self.members.push(Member { world: world.clone(), flowing });
        }
        Ok(Some((world, tables)))
    }

    fn child(&mut self, (world, tables): &Tried, side: usize, node: NodeId, decider: Option<Expr>) -> World {
        let inputs = self.comparison.sides[0]
            .pipeline
            .nodes
            .get(node)
            .filter(|_| side == 0)
            .map_or(&[][..], |node| &node.inputs);
        let seen: Vec<_> = inputs.iter().map(|input| &tables[*input]).collect();
        let mut child = world.clone();
        for _ in 0..[1, 1, 1, 2, 2, 4][self.mutator.rng.usize(..6)] {
            let any = self.mutator.rng.choice(&self.deciders[side][node]).unwrap_or(&Expr::NULL);
            let mate = &self.members[self.mutator.rng.usize(..self.members.len())].world;
            self.mutator.mutate(&mut child, side, decider.as_ref().unwrap_or(any), &seen, mate);
        }
        child
    }

    /// Of a few members, the one that scores best.
    fn tournament(&mut self, size: usize, score: impl Fn(&Member) -> usize) -> World {
        let drawn = (0..size).map(|_| &self.members[self.mutator.rng.usize(..self.members.len())]);
        drawn.max_by_key(|member| score(member)).map(|member| member.world.clone()).unwrap_or_default()
    }

    /// Changes what one node sees, in a world where its rows get to an output.
    fn vary(&mut self) -> Found {
        let side = usize::from(self.mutator.rng.u8(..5) == 0);
        let node = self.mutator.rng.usize(..self.deciders[side].len());
        if self.comparison.sides[side].obstacles[node].is_some()
            || matches!(self.comparison.sides[side].pipeline.nodes[node].op, Op::Drop(_))
        {
            return Ok(());
        }
        let world = self.tournament(8, |member| usize::from(side == 0 && member.flowing[node]));
        let Some(mut parent) = self.attempt(world, false)? else { return Ok(()) };
        for _ in 0..6 {
            let child = self.child(&parent, side, node, None);
            let tried = self.attempt(child, true)?;
            if let Some(infected) = &tried {
                self.spread(infected)?;
            }
            parent = tried.filter(|(_, tables)| side == 0 && self.coverage.flowing(tables)[node]).unwrap_or(parent);
        }
        Ok(())
    }

    /// If the definitions just differed inside and not at an output, hill-climbs toward a world in which that goes further.
    fn spread(&mut self, start: &Tried) -> Found {
        let Some(first) = self.comparison.partings.first().map(|parting| parting.node) else { return Ok(()) };
        self.spreads[first] += 1;
        // Some differences can never reach an output.
        if self.spreads[first] > MOST_SPREADS {
            return Ok(());
        }
        let (mut best, mut partings) = (start.clone(), self.comparison.partings.clone());
        for _ in 0..STEPS_PER_CLIMB {
            let Some(from) = self.mutator.rng.choice(&partings).map(|parting| parting.node) else { break };
            let way = self.way(from);
            let near = self.mutator.rng.usize(..way.len());
            let node = way[self.mutator.rng.usize(..=near)];
            let child = self.child(&best, 0, node, None);
            if let Some(tried) = self.attempt(child, true)?.filter(|_| self.comparison.partings.len() >= partings.len())
            {
                (best, partings) = (tried, self.comparison.partings.clone());
            }
        }
        Ok(())
    }

    /// Some way from a node to an output.
    fn way(&mut self, from: NodeId) -> Vec<NodeId> {
        std::iter::successors(Some(from), |id| self.mutator.rng.choice(&self.readers[*id]).copied()).collect()
    }

    /// Hill-climbs toward a world in which rows pass through `goal` and on to an output.
    fn climb(&mut self, goal: NodeId) -> Found {
        let way = self.way(goal);
        let nodes = &self.comparison.sides[0].pipeline.nodes;
        let mut weights = vec![0; nodes.len()];
        way.iter().for_each(|id| weights[*id] = 4);
        for (id, node) in nodes.iter().enumerate().rev() {
            let is_upstream = weights[id] > 0;
            node.inputs.iter().for_each(|input| weights[*input] = weights[*input].max(usize::from(is_upstream)));
        }
        let world = self.tournament(4, |member| {
            member.flowing.iter().zip(&weights).map(|(flows, weight)| usize::from(*flows) * weight).sum()
        });
        let Some(mut best) = self.attempt(world, false)? else { return Ok(()) };
        let (mut score, mut steps) = (self.progress(&best, &weights), 0);
        while steps < STEPS_PER_CLIMB && !self.has_used(100) {
            let is_empty = |id: &NodeId| best.1[*id].is_empty();
            let Some(mut blocked) = way.iter().copied().find(is_empty) else { break };
            while let Some(input) =
                self.mutator.rng.choice(nodes[blocked].inputs.iter().copied().filter(is_empty).collect::<Vec<_>>())
            {
                blocked = input;
            }
            let failing = self.failing(&best, blocked).and_then(|failing| self.mutator.rng.choice(failing));
            let child = self.child(&best, 0, blocked, failing.map(|at| self.deciders[0][blocked][at].clone()));
            steps += 1;
            if let Some(tried) = self.attempt(child, false)? {
                let progress = self.progress(&tried, &weights);
                steps = if progress > score { 0 } else { steps };
                if progress >= score {
                    (best, score) = (tried, progress);
                }
            }
        }
        Ok(())
    }

    /// For a filter with input: the parts of its condition that fail in the row that comes closest.
    fn failing(&self, (world, tables): &Tried, id: NodeId) -> Option<Vec<usize>> {
        let side = self.comparison.sides[0];
        let node = Some(&side.pipeline.nodes[id]).filter(|node| matches!(node.op, Op::Filter(_)))?;
        let input = Some(&tables[node.inputs[0]]).filter(|input| !input.is_empty())?;
        let (evaluator, parts) = (side.evaluator(world, self.comparison.conditions), &self.deciders[0][id]);
        let failing = |row| (0..parts.len()).filter(|at| !evaluator.holds(&parts[*at], input, row)).collect::<Vec<_>>();
        input.rows().take(50).map(failing).min_by_key(Vec::len)
    }

    fn progress(&self, tried: &Tried, weights: &[usize]) -> usize {
        let of_node = |id: NodeId| match tried.1[id].is_empty() {
            true => self.failing(tried, id).map_or(0, |failing| 12usize.saturating_sub(failing.len())),
            false => 16,
        };
        (0..weights.len()).filter(|id| weights[*id] > 0).map(|id| weights[id] * of_node(id)).sum()
    }

    /// Removes the rows that the mismatch does not need.
    fn shrink(&mut self, mut world: World) -> World {
        for object in 0..world.len() {
            let first = self.mutator.genes.offsets[object];
            let is_free =
                self.mutator.is_frozen.get(first) == Some(&false) && !self.mutator.genes.genes[first].is_parameter;
            for row in (0..world[object].len).rev().filter(|_| is_free) {
                let mut smaller = world.clone();
                remove_row(Rc::make_mut(&mut smaller[object]), row);
                if self.comparison.run(0, &smaller).is_some_and(|own| self.comparison.differs(&smaller, &own.tables)) {
                    world = smaller;
                }
            }
        }
        world
    }
}
