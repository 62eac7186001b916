//! Finds the recorded answer to a request.

use tracepin_format::inputs::{Answer, Request};

/// Each answer is given once, in order.
pub struct Recorded {
    answers: Vec<Answer>,
    is_given: Vec<bool>,
}

pub struct Match {
    pub answer: Answer,
    /// False for an answer to another request for the same path. That lets the run go on, so that it shows the
    /// differences that there are and not only their echoes.
    pub is_exact: bool,
}

impl Recorded {
    pub fn new(answers: Vec<Answer>) -> Self {
        Self { is_given: vec![false; answers.len()], answers }
    }

    /// The answers for the request's method and path, each with whether it was given.
    pub fn alike<'a>(&'a self, request: &'a Request) -> impl Iterator<Item = (&'a Answer, bool)> {
        self.answers.iter().zip(self.is_given.iter().copied()).filter(|(answer, _)| is_alike(answer, request))
    }

    pub fn take(&mut self, request: &Request) -> Option<Match> {
        let all = || 0..self.answers.len();
        let is_exact = |index: &usize| self.answers[*index].request == *request;
        let is_like = |index: &usize| is_alike(&self.answers[*index], request);
        let is_left = |index: &usize| !self.is_given[*index];
        // Whether a file is asked for again is up to the browser's cache.
        let may_repeat = request.method == "GET";
        let index = all()
            .filter(is_left)
            .find(is_exact)
            .or_else(|| all().rfind(is_exact).filter(|_| may_repeat))
            .or_else(|| all().filter(is_left).find(is_like))
            .or_else(|| all().rfind(is_like).filter(|_| may_repeat))?;
        let found = Match { is_exact: is_exact(&index), answer: self.answers[index].clone() };
        self.is_given[index] = true;
        Some(found)
    }
}

fn is_alike(answer: &Answer, request: &Request) -> bool {
    answer.request.method == request.method && answer.request.path() == request.path()
}

#[cfg(test)]
mod tests {
    use tracepin_format::inputs::{Moment, Reply};

    use super::*;

    fn request(line: &str) -> Request {
        let (method, url) = line.split_once(' ').unwrap();
        Request { method: method.into(), url: url.into(), headers: Vec::new(), body: String::new() }
    }

    #[test]
    fn answers_come_in_order_and_only_a_read_is_answered_twice() {
        let lines = ["GET /a?1", "GET /a?1", "POST /b?1", "POST /b?2"];
        let answer = |(line, step)| Answer {
            late: Some(Moment { step, frame: 0 }),
            ..Answer::new(request(line), Reply::Failed)
        };
        let mut recorded = Recorded::new(lines.into_iter().zip(0..).map(answer).collect());
        let mut take =
            |line| recorded.take(&request(line)).map(|found| (found.answer.late.unwrap().step, found.is_exact));
        assert_eq!(["GET /a?1"; 3].map(&mut take), [Some((0, true)), Some((1, true)), Some((1, true))]);
        assert_eq!(["POST /b?2"; 3].map(&mut take), [Some((3, true)), Some((2, false)), None]);
        assert_eq!(take("GET /c"), None);
    }
}
