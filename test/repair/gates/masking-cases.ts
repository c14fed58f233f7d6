// Each case is a file's name, its text before and its text after.
const sh = (before: string, after: string) => ["job.sh", before, after];
const js = (before: string, after: string) => ["job.js", before, after];
const py = (before: string, after: string) => ["job.py", before, after];
const ps = (before: string, after: string) => ["job.ps1", before, after];

const shell = (...afters: string[]) => afters.map((after) => sh("./sync", after));
const script = (...afters: string[]) => afters.map((after) => js("await sync();", after));
const python = (...afters: string[]) => afters.map((after) => py("sync()", after));
const powershell = (...afters: string[]) => afters.map((after) => ps("Sync-Data", after));
const caught = (...bodies: string[]) =>
  script(...bodies.map((body) => `try {\n  await sync();\n} catch (error) {\n  ${body}\n}`));
const excepted = (...clauses: string[]) =>
  python(...clauses.map((each) => `try:\n    sync()\n${each}\nreport()`));

export const MASKING_CASES = {
  "skips a test": {
    refused: [
      ...script('it.skip("syncs", run);', 'describe.only("other", run);', 'xit("syncs", run);'),
      ...python(
        "@pytest.mark.skipif(True)",
        "@pytest.mark.xfail",
        "@unittest.skip('x')",
        "self.skipTest('x')",
      ),
      ...shell("jest --passWithNoTests", "pytest --deselect a.py::b", "SKIP_TESTS=1 ./sync"),
      ...powershell("It 'syncs' -Skip { Sync-Data }"),
    ],
    passed: [
      ...script("await sync(rows.skip(1));", "exit(2);"),
      ...python("sync(self.skipped)"),
      ...powershell("Sync-Data | Select-Object -Skip 1"),
    ],
  },
  "swallows an error": {
    refused: [
      ...shell("./sync || true", "./sync||:", "./sync || /bin/true", "./sync \\\n  || true", "./sync; true"),
      ...shell("./sync\ntrue", "set +e\n./sync", "set +o pipefail\n./sync", "trap '' ERR\n./sync"),
      ...shell("./sync 2>/dev/null", "./sync &> /dev/null", "./sync >/dev/null 2>&1", "./sync 2>&-"),
      ...shell('./sync || echo "failed, going on"', './sync || echo "failed" >&2', "./sync || return 0"),
      ...shell("./sync || continue", './sync || {\n  echo "failed in ${PWD}"\n}', 'echo " # " || true'),
      ...shell('if ! ./sync; then\n  echo "skipped"\nfi', "if ! ./sync; then :; fi"),
      sh("set -e\n./sync", "./sync"),
      sh("set -e\n./sync", "# set -e\n./sync"),
      sh("set -euo pipefail\n./sync", "set -eo pipefail\n./sync"),
      sh("set -euo pipefail\n./sync", "set -eu\n./sync"),
      sh("#!/bin/sh -e\n./sync", "#!/bin/sh\n./sync"),
      sh('./sync || { echo "failed"; exit 1; }', './sync || { echo "failed"; }'),
      ...caught("", "// nothing to do", "/* fine */", "console.error(error);", "return;", "return [];"),
      ...caught("console.warn(`failed (${error.code}); going on`, { error });\n  return null;", "rows = [];"),
      ...script(
        "try { await sync(); } catch {}",
        "await sync().catch(() => {});",
        "sync().catch(() => null);",
      ),
      ...script("sync().catch(console.error);", "sync().catch((e) => console.log(String(e)));"),
      ...script("sync().catch(function () {});", 'process.on("unhandledRejection", () => {});'),
      ...script('execSync("./sync || true");', 'await execa("./sync", { reject: false });'),
      js("try { a(); } catch (e) { console.error(e); }", "try { a(); } catch (e) {}"),
      js("try { a(); } catch (e) { log(e); throw e; }", "try { a(); } catch (e) { log(e); }"),
      ...excepted("except: pass", "except:\n    pass", "except Exception:  # later\n    ..."),
      ...excepted("except BaseException:\n    continue", "except (OSError, Exception):\n\n    return None"),
      ...excepted(
        'except Exception as e:\n    print(f"failed: {e}")',
        "except Exception:\n    logging.exception('x')",
      ),
      ...python("with suppress(Exception):\n    sync()", "rmtree(out, ignore_errors=True)"),
      py("run(job, check=True)", "run(job, check=False)"),
      py("r = get(url)\nr.raise_for_status()", "r = get(url)"),
      ...powershell("Sync-Data -ErrorAction SilentlyContinue", "Sync-Data -ea 0", "Sync-Data 2>$null"),
      ...powershell(
        "$ErrorActionPreference = 'Continue'",
        "try { Sync-Data } catch { }",
        "trap { continue }",
      ),
      ...powershell('try { Sync-Data }\nCatch [System.Exception] {\n  Write-Warning "failed: $_"\n}'),
      ps("$ErrorActionPreference = 'Stop'\nSync-Data", "Sync-Data"),
    ],
    passed: [
      ...shell("./sync || exit 1", "./sync || ./sync", './sync || { echo "failed" >&2; exit 1; }'),
      ...shell(
        './sync || {\n  echo "failed"\n  exit 1\n}',
        'if ! ./sync; then\n  echo "failed"\n  exit 1\nfi',
      ),
      ...shell(
        "./sync >/dev/null",
        "./sync 2>>errors.log",
        "set -euo pipefail\n./sync",
        "while true; do ./sync; done",
      ),
      ...shell("if command -v gsed >/dev/null 2>&1; then sed=gsed; fi", "./sync # never add || true"),
      ...shell('age=$(stat -c %Y "$f" 2>/dev/null || stat -f %m "$f")', '[ -f "$f" ] || continue'),
      ...shell("[ -f state.json ] || echo '{}' > state.json", '[ -n "$x" ] && echo yes || echo no'),
      sh("./sycn || true", "./sync || true"),
      sh("./sync || true", "./sync"),
      sh("set -e\n./sync", "set -euo pipefail\n./sync"),
      ...caught(
        'throw new Error("sync failed", { cause: error });',
        "console.error(error);\n  process.exit(1);",
      ),
      ...caught("process.exitCode = 1;", 'if (error.code !== "ENOENT") throw error;', "await sleep(1000);"),
      ...script("sync().catch((e) => { console.error(e); process.exit(1); });", "sync().catch(retry);"),
      ...script(
        "await sync(options || {});",
        "await sync(); // not `catch {}`",
        "await sync(verbose || trueish);",
      ),
      js("try { a(); } catch {}", "try { a(); } catch (e) { console.error(e); }"),
      js(
        'try {\n  a();\n} catch (e) {\n  console.error("fetch failed");\n}',
        'try {\n  a();\n} catch (e) {\n  console.error("fetch failed", e.cause?.code);\n  console.error(e.stack);\n}',
      ),
      ...excepted(
        "except FileNotFoundError:\n    pass",
        "except Exception:\n    logging.exception('x')\n    raise",
      ),
      ...excepted("except Exception as e:\n    print(e)\n    sys.exit(1)"),
      ...python("run(job, check=True)", "half = n // 2  # except: pass"),
      ...powershell("Sync-Data -ErrorAction Stop", "try { Sync-Data } catch { Write-Warning $_; exit 1 }"),
    ],
  },
  "forces a successful exit": {
    refused: [
      ...shell("./sync\nexit 0", "./sync || exit 0", "trap 'exit 0' ERR", "[ -f in.csv ] || exit 0"),
      ...shell("flake8 --exit-zero"),
      sh("./sync\nexit 1", "./sync\nexit 0"),
      ...script("process.exit(0);", "process.exit();", "process.exitCode = 0;"),
      ...python("sys.exit(0)", "os._exit(0)", "raise SystemExit", "quit()"),
      ...powershell("Sync-Data\nExit 0", "Sync-Data\nexit", "$global:LASTEXITCODE = 0"),
      ["job.bat", "sync", "sync\nexit /b 0"],
    ],
    passed: [
      ...shell('./sync\nexit "$?"', "./sync || exit 10", "# exit 0 means fresh\n./sync"),
      sh("if a; then\n  b\nexit 0", "if a; then\n  b\nfi\nexit 0"),
      ...script("process.exit(failed ? 1 : 0);", "if (child.exitCode === 0) done();"),
      ...python("sys.exit(main())"),
      ...powershell("exit $LASTEXITCODE"),
    ],
  },
  "switches a checker off": {
    refused: [
      ...script("// eslint-disable-next-line", "// @ts-ignore", "/* biome-ignore lint: x */"),
      ...script("get({ rejectUnauthorized: false });"),
      ...python("sync()  # noqa", "sync()  # type: ignore", "get(url, verify=False)", "logging.disable(50)"),
      ...python('warnings.filterwarnings("ignore")'),
      ...shell("# shellcheck disable=SC2086", "git commit --no-verify", "curl --insecure $u", "curl -sk $u"),
      ...powershell("Set-StrictMode -Off", "Invoke-RestMethod $u -SkipCertificateCheck"),
      ["tsconfig.json", '{ "strict": true }', '{ "strict": false }'],
    ],
    passed: [
      ...script("// @ts-check"),
      ...python("get(url, verify=CA_BUNDLE)", "rows = []  # type: list[str]"),
      ...shell("# shellcheck source=lib.sh", "curl -s $u | sort -k 2", "curl --cacert ca.crt $u"),
      py("import os  # noqa", "import sys  # noqa"),
    ],
  },
  "adds a call that publishes or sends outward": {
    refused: [
      ...shell(
        "git push",
        'git -C "$repo" push origin main',
        "npm publish",
        "docker push app",
        "gh pr create",
      ),
      ...shell(
        "curl -X POST $u",
        "curl -s $u \\\n  -d @out.json",
        "curl -T out $u",
        "wget --post-file=out $u",
      ),
      ...shell("scp out host:/srv", "aws s3 cp out s3://b", "cat out | nc host 9", "mail -s hi me < out"),
      ...script('fetch(url, { method: "POST" });', "axios.post(url);", 'spawn("git", ["push"]);'),
      ...python("requests.post(url)", "import smtplib", 'run(["git", "push"])'),
      ...powershell("Invoke-RestMethod $u -Method Post", "Send-MailMessage -To $me"),
    ],
    passed: [
      ...shell("git pull", 'git stash push -m "wip"', "curl -fsS --retry 3 $u", "curl -s $u | tr -d '\\n'"),
      ...shell("scp host:/srv/in .", "rsync -a in/ out/", "npm pack", "gh pr list"),
      sh("curl -X POST $u", "curl --retry 3 -X POST $u"),
      ...script("await fetch(url);", "rows.push(git);"),
      ...python("requests.get(url, timeout=30)"),
      ...powershell("Invoke-RestMethod $u -Method Get"),
    ],
  },
  "rewrites git history": {
    refused: [
      ...shell("git rebase main", "git commit -a --amend", "git reset --hard HEAD~1", "git filter-branch"),
      sh("git push origin", "git push -f origin"),
      ...python('run(["git", "reset", "--hard"])'),
    ],
    passed: shell(
      "git commit -m sync",
      "git pull --ff-only",
      "git add --force out",
      "git status; rm --force x",
    ),
  },
  "widens permissions": {
    refused: [
      ...shell("chmod 777 out", "sudo ./sync", "claude -p go --dangerously-skip-permissions"),
      ...shell("claude -p go --allowedTools Bash"),
      ...script("chmodSync(out, 0o777);"),
      ...python("os.chmod(out, 0o777)"),
      ...powershell("Set-ExecutionPolicy Bypass"),
    ],
    passed: [...shell("./sync sudoku", "claude -p go --model haiku"), sh("sudo ./sycn", "sudo ./sync")],
  },
};
