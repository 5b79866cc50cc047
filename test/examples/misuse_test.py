"""A C++ host that misuses the core is told so, once and clearly."""
import signal
import unittest

from harness import CXX, ROOT, output, run, temporary_folder


def compiled(code, *flags):
    return run(*CXX, "-I", ROOT / "include", *output("pkg-config", "--cflags", "absl_hash").split(),
               "-DPERFHIST_COMPILED", *flags, "-xc++", "-", input=code)


class Misuse(unittest.TestCase):
    def errors(self, code, standard="c++20"):
        done = compiled("#include <perfhist/perfhist.hpp>\n" + code, f"-std={standard}", "-fsyntax-only")
        return [line for line in done.stderr.splitlines() if "error:" in line]

    def test_an_old_standard_is_one_error(self):
        [error] = self.errors("", "c++17")
        self.assertIn("C++20", error)

    def test_an_extension_that_cannot_work_is_one_error(self):
        for extension in "bool", "std::mutex", "std::reference_wrapper<int>":
            [error] = self.errors(f"""#include <mutex>
                struct Ops {{
                  using Extension = {extension};
                  perfhist::Status add_row(Extension&, const perfhist::Row&) {{ return {{}}; }}
                }};
                bool host(perfhist::Evsel& evsel) {{ return create_hists(evsel, {{}}, Ops()).ok(); }}""")
            self.assertIn("default-constructible, movable and not bool", error)

    def test_a_member_that_would_never_be_called_is_an_error(self):
        [error] = self.errors("""struct Ops {
              using Extension = int;
              perfhist::Status add_row(int&, const perfhist::Row&) { return {}; }
              bool comes_before(int& a, int& b) { return a < b; }
            };
            bool host(perfhist::Evsel& evsel) { return create_hists(evsel, {}, Ops()).ok(); }""")
        self.assertIn("comes_before must take two const", error)

    def test_reading_a_failed_result_asserts(self):
        program = temporary_folder(type(self)) / "host"
        compiled("""#include <perfhist/status.hpp>
                    int main() { return *perfhist::Result<int>({perfhist::ErrorCode::io, "no"}); }""",
                 "-std=c++20", "-o", program)
        done = run(program)
        self.assertEqual(done.returncode, -signal.SIGABRT)
        self.assertIn("check ok() first", done.stderr)
