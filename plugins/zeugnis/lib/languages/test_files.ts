/** The names by which test runners find their files. */

export const JS_TEST_FILE =
  /(?:[._-](?:test|spec)s?|(?:^|\/)test(?:[_-][^/]*)?|(?:^|\/)(?:tests?|__tests__|specs?)\/.*)\.(?:[cm]?[jt]s|[jt]sx)$/;

export const PYTHON_TEST_FILE = /(?:^|\/)(?:test_[^/]*|[^/]*_tests?|tests)\.py$/;
