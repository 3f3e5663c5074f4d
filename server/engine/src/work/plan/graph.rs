//! Which task needs which, and what a plan does next. It does no I/O.

use std::{cmp::Reverse, collections::HashSet};

/// How a task stands, as far as the order of work cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is not in the queue yet.
    Idle,
    Working,
    /// For a provider or the budget, until this time.
    Waiting(i64),
    /// Its work is ready to be merged, since this time.
    Finished(i64),
    /// Merged or skipped.
    Settled,
    /// Nothing more comes of it in this stretch, unless the user sees to it.
    Out,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Merge(usize),
    Start(usize),
    /// For news of the tasks that work.
    Listen,
    /// All that could work wait, and this one for the shortest time.
    WaitWith(usize),
    Judge,
}

/// Tasks are named by their places in the plan.
pub struct Graph {
    needs: Vec<Vec<usize>>,
    /// How many tasks must follow each, one after another.
    tails: Vec<usize>,
}

impl Graph {
    pub fn new(tasks: &[(&str, &[String])]) -> Self {
        let place_of = |id: &String| tasks.iter().position(|(own, _)| own == id);
        let needs: Vec<Vec<usize>> = (tasks.iter())
            .map(|(_, after)| after.iter().filter_map(place_of).collect())
            .collect();
        let depths = goalpost_model::plan::depths(tasks);
        let mut deepest_first: Vec<usize> = (0..tasks.len()).collect();
        deepest_first.sort_by_key(|task| Reverse(depths[*task]));
        let mut tails = vec![0; tasks.len()];
        for task in deepest_first {
            for &need in &needs[task] {
                tails[need] = tails[need].max(tails[task] + 1);
            }
        }
        Self { needs, tails }
    }

    /// All that a task needs, also through others.
    pub fn all_needs_of(&self, task: usize) -> HashSet<usize> {
        let (mut all, mut unvisited) = (HashSet::new(), vec![task]);
        while let Some(next) = unvisited.pop() {
            unvisited.extend(self.needs[next].iter().filter(|need| all.insert(**need)));
        }
        all
    }

    pub fn needs_of(&self, task: usize) -> &[usize] {
        &self.needs[task]
    }

    pub fn is_free(&self, task: usize, standings: &[Standing]) -> bool {
        let is_settled = |need: &usize| standings[*need] == Standing::Settled;
        // The second is slower, and is there because a skipped task passes on what it needed itself.
        self.needs[task].iter().all(is_settled) && self.all_needs_of(task).iter().all(is_settled)
    }

    /// Merging comes first, so that each task starts on as much as there is. Of those that could
    /// start, the one with the longest chain of tasks waiting for it goes first.
    pub fn next_move(&self, standings: &[Standing], places: usize) -> Move {
        let all = || standings.iter().copied().enumerate();
        let finished = all().filter_map(|(task, standing)| match standing {
            Standing::Finished(since) if self.is_free(task, standings) => Some((since, task)),
            _ => None,
        });
        if let Some((_, task)) = finished.min() {
            return Move::Merge(task);
        }

        let waits: Vec<(i64, usize)> = all()
            .filter_map(|(task, standing)| match standing {
                Standing::Waiting(until) => Some((until, task)),
                _ => None,
            })
            .collect();
        let working = all()
            .filter(|(_, standing)| *standing == Standing::Working)
            .count();
        if working + waits.len() < places {
            let mut idle: Vec<usize> = all()
                .filter(|(_, standing)| *standing == Standing::Idle)
                .map(|(task, _)| task)
                .collect();
            idle.sort_by_key(|task| Reverse(self.tails[*task]));
            if let Some(task) = idle.into_iter().find(|task| self.is_free(*task, standings)) {
                return Move::Start(task);
            }
        }
        match waits.into_iter().min() {
            _ if working > 0 => Move::Listen,
            Some((_, task)) => Move::WaitWith(task),
            None => Move::Judge,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Standing::*, *};

    fn graph(needs: &[&[usize]]) -> Graph {
        let ids: Vec<String> = (0..needs.len()).map(|task| task.to_string()).collect();
        let after: Vec<Vec<String>> = (needs.iter())
            .map(|own| own.iter().map(ToString::to_string).collect())
            .collect();
        let tasks: Vec<_> = (ids.iter().map(String::as_str))
            .zip(after.iter().map(Vec::as_slice))
            .collect();
        Graph::new(&tasks)
    }

    #[test]
    fn the_longest_way_starts_first_and_merging_comes_before() {
        let graph = graph(&[&[], &[], &[1], &[2]]);
        assert_eq!(graph.next_move(&[Idle; 4], 1), Move::Start(1));
        assert_eq!(
            graph.next_move(&[Idle, Working, Idle, Idle], 1),
            Move::Listen
        );
        assert_eq!(
            graph.next_move(&[Idle, Working, Idle, Idle], 2),
            Move::Start(0)
        );
        assert_eq!(
            graph.next_move(&[Idle, Finished(5), Idle, Idle], 2),
            Move::Merge(1)
        );
    }

    #[test]
    fn a_failure_holds_back_only_those_that_need_it_even_through_a_skipped_task() {
        let graph = graph(&[&[], &[0], &[1], &[]]);
        assert_eq!(
            graph.next_move(&[Out, Settled, Idle, Idle], 4),
            Move::Start(3)
        );
        assert_eq!(
            graph.next_move(&[Out, Settled, Idle, Settled], 4),
            Move::Judge
        );
        assert_eq!(
            graph.next_move(&[Out, Finished(1), Idle, Settled], 4),
            Move::Judge
        );
    }

    #[test]
    fn a_plan_waits_only_when_all_its_tasks_do() {
        let graph = graph(&[&[], &[], &[]]);
        assert_eq!(
            graph.next_move(&[Waiting(9), Working, Idle], 2),
            Move::Listen
        );
        assert_eq!(
            graph.next_move(&[Waiting(9), Waiting(7), Idle], 2),
            Move::WaitWith(1)
        );
    }
}
