export { default as exampleRules } from "./example.rules?raw";

/** A script for each way that the example's rules can end, by title. */
export const exampleScripts = {
  Forbidden: [
    "npm test 2>&1 | tail -n 20",
    'git commit -am "Never git push --force"',
    "git push origin v2",
    "timeout 60 git -C docs push origin main -f",
  ].join("\n"),
  Asks: "git status --short && git push origin main",
  Hook: "git push origin wip",
  Allowed: 'cd src && grep -rn "git push -f" . | wc -l\nnpm test',
  Secret: 'key=~/.ssh/id_ed25519\necho "$(base64 < $key)"',
};
