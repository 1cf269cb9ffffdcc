//! Places the nodes of a graph on a grid, left to right.

use super::graph::Graph;

/// The column and row of each node, given the nodes that each reads. No two share a spot.
///
/// A node stands just left of its first reader. It continues the row of its first input where no other node does, and
/// each such chain takes the highest row that is free over its whole width.
pub fn place(inputs: &[&[usize]]) -> Vec<(u32, u32)> {
    let edges = inputs.iter().map(|inputs| inputs.iter().copied().map(Some).collect()).collect();
    let Graph { order, inputs } = Graph::ordered(0..inputs.len(), edges, |_, _| {});
    let mut columns = vec![0; inputs.len()];
    for &node in &order {
        columns[node] = inputs[node].iter().flatten().map(|input| columns[*input] + 1).max().unwrap_or(0);
    }
    let mut latest = vec![None; inputs.len()];
    for &node in order.iter().rev() {
        columns[node] = latest[node].unwrap_or(columns[node]);
        for input in inputs[node].iter().flatten() {
            latest[*input] = Some(latest[*input].unwrap_or(usize::MAX).min(columns[node] - 1));
        }
    }
    let (mut chains, mut chain_of) = (Vec::<[usize; 2]>::new(), vec![0; inputs.len()]);
    for &node in &order {
        let continued = inputs[node].iter().flatten().find(|input| chains[chain_of[**input]][1] == **input);
        chain_of[node] = continued.map_or(chains.len(), |input| chain_of[*input]);
        match chains.get_mut(chain_of[node]) {
            Some(chain) => chain[1] = node,
            None => chains.push([node, node]),
        }
    }
    let mut skyline = vec![0; inputs.len()];
    let rows = chains.iter().map(|[first, last]| {
        let width = &mut skyline[columns[*first]..=columns[*last]];
        let row = width.iter().copied().max().unwrap_or(0);
        width.fill(row + 1);
        row
    });
    let rows: Vec<u32> = rows.collect();
    (0..inputs.len()).map(|node| (columns[node] as u32, rows[chain_of[node]])).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_second_input_sits_below_and_just_left_of_its_join() {
        let spots = super::place(&[&[], &[0], &[], &[1, 2], &[3]]);
        assert_eq!(spots, [(0, 0), (1, 0), (1, 1), (2, 0), (3, 0)]);
    }
}
