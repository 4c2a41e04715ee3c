/** How a reviewer is asked to work. It holds back no doubtful finding, since checking is the job of a second opinion. */
export const METHODS = {
  change: `1. Work out what the change is meant to do, and compare the code with that stated intent. Report what is promised and missing, and behaviour that changes unannounced.
2. Compare the old code with the new on ordinary, empty, boundary and invalid inputs, and where a step fails. Ask what each removed line was for.
3. Follow the callers of whatever changed, and read the code that it calls or shares state with.
4. Read the tests: do they cover the new behaviour, and would they fail if it were wrong?
5. Your knowledge of libraries and their versions may be out of date. Check the repository before you say that something does not exist.
Report each defect that you have reason to believe in. Leave out taste, and defects that the change does not bring or worsen.
`,
  plan: `Compare the steps with the plan's stated intent. Read the code that it names, with its callers and its tests. Your knowledge of libraries and their versions may be out of date, so check the repository before you say that something does not exist.
`,
};
