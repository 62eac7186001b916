//! Joins parts into clusters, one rule after another, and orders the clusters by what they need.

use std::collections::{BTreeMap, BTreeSet};

use super::parts::{Kind, Part, Parts};

/// With this many functions, a helper is worth a module of its own.
const WORTH_A_MODULE: usize = 3;

#[derive(Default)]
pub struct Cluster {
    pub parts: Vec<usize>,
    /// The numbers of other clusters.
    pub needs: BTreeSet<usize>,
    users: BTreeSet<usize>,
}

struct Grouping<'a> {
    parts: &'a [Part],
    /// Each part leads to the first of its cluster.
    leaders: Vec<usize>,
}

/// Each comes after those that it needs, as far as cycles allow.
pub fn ordered(parts: &Parts) -> Vec<Cluster> {
    let mut grouping = Grouping { parts: &parts.all, leaders: (0..parts.all.len()).collect() };
    grouping.join_state();
    while grouping.join_private_helpers() {}
    grouping.join_neighbours();

    let mut clusters = grouping.clusters();
    // Data that no function uses stays where it is.
    let starts: Vec<usize> =
        clusters.iter().filter(|(_, it)| grouping.size(it) > 0).map(|(leader, _)| *leader).collect();
    for (user, part) in parts.all.iter().enumerate().filter(|(_, part)| !part.calls.is_empty()) {
        // Such a call needs no import, so it orders the clusters only where it closes no cycle.
        for (user, used) in part.calls.iter().map(|used| (grouping.leader(user), grouping.leader(*used))) {
            if !clusters[&user].needs.contains(&used) && !needs_first(&clusters, [used]).contains(&user) {
                clusters.entry(user).or_default().needs.insert(used);
            }
        }
    }
    let order = needs_first(&clusters, starts);
    let places: BTreeMap<usize, usize> = order.iter().copied().zip(0..).collect();
    let renumbered = |it: Cluster| Cluster { needs: it.needs.iter().map(|other| places[other]).collect(), ..it };
    order.iter().filter_map(|leader| clusters.remove(leader)).map(renumbered).collect()
}

/// These clusters and all that they need, each after its own needs.
fn needs_first(clusters: &BTreeMap<usize, Cluster>, starts: impl IntoIterator<Item = usize>) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), BTreeSet::new());
    for start in starts {
        let mut path = Vec::from_iter(seen.insert(start).then_some(start));
        while let Some(last) = path.last() {
            match clusters[last].needs.iter().find(|needed| seen.insert(**needed)) {
                Some(needed) => path.push(*needed),
                None => order.extend(path.pop()),
            }
        }
    }
    order
}

impl Grouping<'_> {
    fn leader(&self, mut part: usize) -> usize {
        while self.leaders[part] != part {
            part = self.leaders[part];
        }
        part
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.leader(one), self.leader(other));
        self.leaders[one.max(other)] = one.min(other);
    }

    /// By their leaders.
    fn clusters(&self) -> BTreeMap<usize, Cluster> {
        let mut clusters = BTreeMap::<usize, Cluster>::new();
        for (index, part) in self.parts.iter().enumerate() {
            let user = self.leader(index);
            clusters.entry(user).or_default().parts.push(index);
            for used in part.uses.iter().map(|used| self.leader(*used)).filter(|used| *used != user) {
                clusters.entry(user).or_default().needs.insert(used);
                clusters.entry(used).or_default().users.insert(user);
            }
        }
        clusters
    }

    fn size(&self, cluster: &Cluster) -> usize {
        cluster.parts.iter().map(|part| self.parts[*part].size).sum()
    }

    /// It has no holder and no state.
    fn is_loose(&self, cluster: &Cluster) -> bool {
        cluster.parts.iter().all(|part| self.parts[*part].kind != Kind::Holder && !self.parts[*part].is_state())
    }

    /// A variable goes with all that assign to it, since an import cannot be assigned to. Then each loose function goes
    /// with the state that it changes, or else reads, if all of that is in one cluster.
    fn join_state(&mut self) {
        let parts = self.parts;
        for (variable, part) in parts.iter().enumerate() {
            let is_holder = |user: &&usize| parts[**user].kind == Kind::Holder;
            let keeper = part.mutators.iter().find(is_holder).filter(|_| part.assigners.is_empty());
            let keeper = keeper.filter(|_| part.mutators.iter().all(|user| is_holder(&user)));
            part.assigners.iter().chain(keeper).for_each(|user| self.join(variable, *user));
        }
        for (function, part) in parts.iter().enumerate().filter(|(_, part)| part.kind == Kind::Function) {
            let state = part.uses.iter().copied().filter(|used| parts[*used].is_state());
            if state.clone().any(|used| parts[used].assigners.contains(&function)) {
                continue;
            }
            let changed: Vec<usize> = state.clone().filter(|used| parts[*used].mutators.contains(&function)).collect();
            let concerned = if changed.is_empty() { state.collect() } else { changed };
            let owners: BTreeSet<usize> = concerned.into_iter().map(|used| self.leader(used)).collect();
            if let (1, Some(owner)) = (owners.len(), owners.first()) {
                self.join(function, *owner);
            }
        }
    }

    /// What has one user, and stands beside it, goes with it. Returns whether anything did.
    fn join_private_helpers(&mut self) -> bool {
        let (clusters, parts) = (self.clusters(), self.parts);
        let user_of = |cluster: &Cluster| {
            let user = *cluster.users.first().filter(|_| cluster.users.len() == 1)?;
            let is_data = self.size(cluster) == 0;
            let is_beside = parts[cluster.parts[0]].home == parts[user].home;
            let is_minor = self.size(cluster) < WORTH_A_MODULE || parts[user].kind == Kind::Holder;
            (is_data || self.is_loose(cluster) && is_beside && is_minor).then_some(user)
        };
        let mut moves: BTreeMap<usize, usize> =
            clusters.iter().filter_map(|(leader, cluster)| Some((*leader, user_of(cluster)?))).collect();
        // A helper takes in its own helpers first, and may then be large enough to stay.
        let growing: BTreeSet<usize> = moves.values().copied().collect();
        if moves.keys().any(|helper| !growing.contains(helper)) {
            moves.retain(|helper, _| !growing.contains(helper));
        }
        moves.iter().for_each(|(helper, user)| self.join(*helper, *user));
        !moves.is_empty()
    }

    /// Small loose clusters of one home go together if they need nothing, or have the same users.
    fn join_neighbours(&mut self) {
        let mut first = BTreeMap::new();
        for (leader, cluster) in self.clusters() {
            let is_unused_data = self.size(&cluster) == 0 && cluster.users.is_empty();
            if self.is_loose(&cluster) && self.size(&cluster) < WORTH_A_MODULE && !is_unused_data {
                let users = (!cluster.needs.is_empty()).then_some(cluster.users);
                self.join(leader, *first.entry((self.parts[leader].home, users)).or_insert(leader));
            }
        }
    }
}
