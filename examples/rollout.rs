//! A batch of reinforcement-learning episodes, in which an agent sees any number of entities a step.

mod common;

use serde_json::json;
use sprag::{Array, Device, Ragged, Result, operator};

/// An entity is its x, its y and its worth.
const FEATURES: usize = 3;
/// How far away the agent can choose an entity.
const REACH: f32 = 6.0;
const DISCOUNT: f32 = 0.99;
const LAMBDA: f32 = 0.95;

struct Rollout {
    /// A row for each step, in the world's frame.
    entities: Ragged<f32>,
    /// For each step, the agent's x, y and heading.
    poses: Array<[f32; 3]>,
    /// The number of steps in each episode.
    episodes: Vec<u32>,
}

fn main() -> std::process::ExitCode {
    common::main("rollout [--episodes COUNT] [--json]", |device, mut arguments| {
        let is_json = arguments.contains("--json");
        let episodes: u16 = arguments.opt_value_from_str("--episodes")?.unwrap_or(200);
        common::files(arguments, 0)?;
        let Rollout { mut entities, poses, episodes } = play(device, episodes)?;

        // One kernel, in place, moves two of the features into the frame of their step's agent.
        entities.update_features([0, 1], |[x, y], at| {
            let [origin_x, origin_y, heading] = poses.at(at.row);
            let ((x, y), (sin, cos)) = ((x - origin_x, y - origin_y), heading.sin_cos());
            [cos * x + sin * y, cos * y - sin * x]
        })?;

        // A linear policy, which likes what is ahead and worth much, chooses an entity in reach.
        let in_reach =
            entities.select_features(..2).pack_features().map(|[x, y]| x.hypot(y).lt(REACH));
        let logits =
            entities.matmul(&device.array(&[0.3, 0.0, 2.0])?).masked(&in_reach).collect()?;
        let chances = logits.softmax_rows()?;
        let actions = logits.sample_rows(7)?;
        let worths = entities.select_features(2);
        let rewards = worths.pick(&actions).map(|worth| worth.unwrap_or(0.0)).collect()?;

        // The reward to expect from a step stands in for a critic's value.
        let values = (&chances * worths).sum_rows()?;
        let advantages = advantages(&rewards, &values, &episodes)?.flatten();

        // Attention within each step needs far fewer slots in packed bins than in padded rows.
        let packing = entities.padpack().wait()?;

        let (steps, [bins, width]) = (entities.row_count().wait()?, packing.shape);
        let first = episodes.first().map_or(0, |&steps| steps as usize);
        let results = json!({
            "episodes": episodes.len(),
            "steps": steps,
            "entities": entities.item_count().wait()?,
            "entities_in_reach": in_reach.flatten().count(|is| is)?.read().wait()?,
            "steps_with_a_choice": actions.count(|action| action.is_some())?.read().wait()?,
            "mean_reward": rewards.mean()?.read().wait()?,
            "mean_expected_reward": values.mean()?.read().wait()?,
            "mean_advantage": advantages.mean()?.read().wait()?,
            "first_episode": rewards.zip(&values).zip(&advantages).map(|((r, v), a)| [r, v, a]).take(first).read().wait()?,
            "padded_slots": steps * width,
            "packed_slots": bins * width,
        });
        if !is_json {
            let first = chances.select_rows(..steps.min(3))?.read_host().wait()?;
            println!("The chances of each entity in the first steps:\n{first:.2}\n");
        }
        common::print(&results, is_json)
    })
}

/// Pushing a step costs no call to the device. They all go there when they are first needed.
fn play(device: &Device, episodes: u16) -> Result<Rollout> {
    let mut rng = fastrand::Rng::with_seed(1);
    let episodes: Vec<u32> = (0..episodes).map(|_| rng.u32(20..200)).collect();
    let (mut entities, mut poses) = (Ragged::new(device, FEATURES)?, Vec::new());
    for _ in 0..episodes.iter().sum() {
        let (x, y) = (100.0 * rng.f32(), 100.0 * rng.f32());
        poses.push([x, y, std::f32::consts::TAU * rng.f32()]);
        let count = rng.usize(..8) * rng.usize(..8);
        let entity = |_| [x + 20.0 * rng.f32() - 10.0, y + 20.0 * rng.f32() - 10.0, rng.f32()];
        entities.push(&(0..count).flat_map(entity).collect::<Vec<_>>())?;
    }
    Ok(Rollout { entities, poses: device.array(&poses)?, episodes })
}

/// Generalised advantage estimates, with a row for each episode.
///
/// A step's is its own surprise plus a share of the next one's. That is the map `a -> k a + b`, and
/// such maps compose, so one reverse scan does every episode, however long.
fn advantages(rewards: &Array<f32>, values: &Array<f32>, episodes: &[u32]) -> Result<Ragged<f32>> {
    let surprises = Ragged::from_lengths(rewards, episodes)?.map_indexed(|reward, at| {
        let next = (at.place + 1).lt(at.len).if_else(|| values.at(at.item + 1), || 0.0);
        (DISCOUNT * LAMBDA, reward + DISCOUNT * next - values.at(at.item))
    });
    let compose =
        operator((1.0f32, 0.0f32), |(k, b), (later_k, later_b)| (k * later_k, b + k * later_b));
    Ok(surprises.row_scanner(compose).reverse().inclusive()?.unzip().1)
}
