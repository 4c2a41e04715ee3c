import { tryGit } from '../../base/git/git.ts';
import { withScratch } from '../../base/os/folders.ts';
import { which } from '../../base/os/processes/programs.ts';
import { inShell } from '../../base/os/shell.ts';
import { CALL_SCENES, learning } from './calls.ts';
import { blockedReview, doubtedDelegation } from './changes.ts';
import { type Scene, type Stage, setStage } from './stage.ts';

type Play = (stage: Stage) => Promise<Scene> | Scene;

/** Plays each scene through the real pipeline, and hands over what came out. */
export function runDemo(
  show: (scene: Scene) => Promise<unknown>,
  tell: Stage['tell'],
  signal: AbortSignal,
): Promise<void> {
  return withScratch(async (makeFolder) => {
    const stage = setStage(makeFolder(), signal, tell);
    for (const play of [...CALL_SCENES, learning, ...(await changeScenes(stage))]) {
      // Each scene has a state folder of its own, so that one's quota wall does not stop the next.
      process.env.AGY_DISPATCH_HOME = makeFolder(stage.root);
      const scene = await play(stage);
      // A scene that was cut short would show the interruption under its own title.
      signal.throwIfAborted();
      await show(scene);
    }
  });
}

async function changeScenes({ root }: Stage): Promise<Play[]> {
  if (!(await tryGit(['version'], { cwd: root })))
    return [skipped('The review and the delegation are skipped, because they need Git')];
  if (!which(inShell('').file))
    return [blockedReview, skipped('The delegation is skipped, because it needs bash')];
  return [blockedReview, doubtedDelegation];
}

const skipped = (title: string) => () => ({
  title,
  facts: { advice: 'Install it, and run the demo again.' },
});
