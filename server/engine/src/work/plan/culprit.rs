//! Finds the step with which a plan's check began to fail.

/// Returns the place of a step after which the check fails, and before which it does not. That may be
/// `earliest`, before which the check says nothing. It is known to fail after all `count` steps.
///
/// Tests that come before their code make a check fail and pass in turns. So this looks back from the
/// end in growing strides, and finds a late turn.
pub fn find<E>(
    earliest: usize,
    count: usize,
    mut fails_after: impl FnMut(usize) -> Result<bool, E>,
) -> Result<usize, E> {
    let (mut failing, mut stride) = (count - 1, 1);
    let mut sound = loop {
        if failing == earliest {
            return Ok(earliest);
        }
        let step = failing.saturating_sub(stride).max(earliest);
        if !fails_after(step)? {
            break step;
        }
        (failing, stride) = (step, stride * 2);
    };
    while failing - sound > 1 {
        let middle = sound.midpoint(failing);
        if fails_after(middle)? {
            failing = middle;
        } else {
            sound = middle;
        }
    }
    Ok(failing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_step_is_found_in_few_looks() {
        for culprit in 0..200 {
            let mut looks = 0;
            let found = find(0, 200, |step| {
                looks += 1;
                Ok::<_, ()>(step >= culprit)
            });
            assert_eq!(found, Ok(culprit));
            assert!(looks <= 15, "{looks} looks for step {culprit}");
        }
    }

    #[test]
    fn an_early_red_stretch_is_not_blamed() {
        let fails = [false, true, true, false, false, true, true];
        assert_eq!(find(0, 7, |step| Ok::<_, ()>(fails[step])), Ok(5));
        assert_eq!(find(4, 7, |_| Ok::<_, ()>(true)), Ok(4));
    }
}
