// Has jest and vitest name the tests that pass. Neither has a variable for that.
const program = (process.argv[1] || '').replace(/\\/g, '/');
const isRunner = (pattern) => pattern.test(program) && !process.argv.includes('--');
if (isRunner(/\/jest(\.js)?$|\/react-scripts\/scripts\/test(\.js)?$/)) {
  process.argv.push('--verbose');
} else if (isRunner(/\/vitest(\.mjs)?$/)) {
  process.argv.push('--reporter=verbose');
}
