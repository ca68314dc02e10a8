/** The import names that come with Python. */

/** Of any Python 3, with the common names of Python 2 and what every environment or editor supplies. */
export const STANDARD = new Set(
  `
  abc aifc antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb binascii bisect
  builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall
  concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm
  decimal difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput
  fnmatch fractions ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac
  html http idlelib imaplib imghdr imp importlib inspect io ipaddress itertools json keyword lib2to3 linecache
  locale logging lzma mailbox mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc
  nis nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb pickle pickletools
  pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc
  pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select
  selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile
  sre_constants sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys sysconfig
  syslog tabnanny tarfile telnetlib tempfile termios textwrap this threading time timeit tkinter token tokenize
  tomllib trace traceback tracemalloc tty turtle turtledemo types typing unicodedata unittest urllib uu uuid venv
  warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo
  annotationlib compression test binhex formatter parser symbol dummy_threading macpath StringIO cStringIO cPickle
  ConfigParser Queue urllib2 urlparse httplib HTMLParser Tkinter SocketServer BaseHTTPServer setuptools
  pkg_resources pip wheel bpy bmesh mathutils sublime sublime_plugin gdb lldb js pyodide micropython machine
`.trim().split(/\s+/),
);

/** In a manifest, a demand for a later Python than `MEMBERS` knows. */
export const NEEDS_LATER_PYTHON = /python\w*\W*?[>^~=]=?\s*3\.(?:1[6-9]|[2-9]\d)/;

/**
 * Modules and classes that are the same on every system, each with all that `dir()` shows in Python 2.7 or any of 3.6 to
 * 3.15, and its submodules. Private names and constants are left out.
 */
export const MEMBERS = new Map(
  `
  base64: a85decode a85encode b16decode b16encode b32decode b32encode b32hexdecode b32hexencode b64decode b64encode
    b85decode b85encode binascii bytes_types decode decodebytes decodestring encode encodebytes encodestring k main re
    standard_b64decode standard_b64encode string struct test test1 urlsafe_b64decode urlsafe_b64encode v z85decode
    z85encode
  collections: AsyncGenerator AsyncIterable AsyncIterator Awaitable ByteString Callable ChainMap Collection Container
    Coroutine Counter Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView MutableMapping
    MutableSequence MutableSet OrderedDict Reversible Sequence Set Sized UserDict UserList UserString ValuesView abc
    defaultdict deque heapq namedtuple
  csv: Dialect DictReader DictWriter Error OrderedDict Sniffer StringIO excel excel_tab field_size_limit get_dialect
    list_dialects re reader reduce register_dialect types unix_dialect unregister_dialect writer
  datetime: date datetime datetime_CAPI sys time timedelta timezone tzinfo
  datetime.date: ctime day fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar isoformat isoweekday
    max min month replace resolution strftime strptime timetuple today toordinal weekday year
  datetime.datetime: astimezone combine ctime date day dst fold fromisocalendar fromisoformat fromordinal
    fromtimestamp hour isocalendar isoformat isoweekday max microsecond min minute month now replace resolution second
    strftime strptime time timestamp timetuple timetz today toordinal tzinfo tzname utcfromtimestamp utcnow utcoffset
    utctimetuple weekday year
  functools: FunctionType GenericAlias MappingProxyType MethodType Placeholder RLock UnionType WeakKeyDictionary cache
    cached_property cmp_to_key get_cache_token itemgetter lru_cache namedtuple partial partialmethod recursive_repr
    reduce singledispatch singledispatchmethod total_ordering update_wrapper wraps
  glob: contextlib escape fnmatch functools glob glob0 glob1 has_magic iglob itertools magic_check magic_check_bytes
    operator os re stat sys translate
  hashlib: algorithms algorithms_available algorithms_guaranteed binascii blake2b blake2s file_digest md5 new
    pbkdf2_hmac scrypt sha1 sha224 sha256 sha384 sha3_224 sha3_256 sha3_384 sha3_512 sha512 shake_128 shake_256 struct
  itertools: accumulate batched chain combinations combinations_with_replacement compress count cycle dropwhile
    filterfalse groupby ifilter ifilterfalse imap islice izip izip_longest pairwise permutations product repeat
    starmap takewhile tee zip_longest
  json: JSONDecodeError JSONDecoder JSONEncoder codecs decoder detect_encoding dump dumps encoder load loads scanner
    tests tool
  math: acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e erf erfc exp exp2 expm1
    fabs factorial floor fma fmax fmin fmod frexp fsum gamma gcd hypot inf integer isclose isfinite isinf isnan
    isnormal isqrt issubnormal lcm ldexp lgamma log log10 log1p log2 modf nan nextafter perm pi pow prod radians
    remainder signbit sin sinh sqrt sumprod tan tanh tau trunc ulp
  os.path: abspath altsep basename commonpath commonprefix curdir defpath devnull dirname errno exists expanduser
    expandvars extsep genericpath getatime getctime getmtime getsize isabs isdevdrive isdir isfile isjunction islink
    ismount isreserved join lexists normcase normpath os pardir pathsep realpath relpath samefile sameopenfile
    samestat sep split splitdrive splitext splitroot splitunc stat supports_unicode_filenames sys walk warnings
  pathlib: DirEntryInfo Path PathInfo PosixPath PurePath PurePosixPath PureWindowsPath Sequence UnsupportedOperation
    WindowsPath attrgetter chain contextmanager copy_info copyfile2 copyfileobj ensure_different_files
    ensure_distinct_paths errorcode fnmatch functools grp io magic_open nt ntpath operator os posixpath pwd re shutil
    supports_symlinks sys types urlquote_from_bytes vfsopen vfspath warnings
  random: Random SystemRandom WichmannHill betavariate binomialvariate choice choices division expovariate
    gammavariate gauss getrandbits getstate jumpahead lognormvariate main normalvariate paretovariate randbytes
    randint random randrange sample seed setstate shuffle triangular uniform vonmisesvariate weibullvariate
  re: Match Pattern PatternError RegexFlag Scanner compile copy_reg copyreg enum error escape findall finditer
    fullmatch functools match prefixmatch purge search split sre_compile sre_parse sub subn sys template
  shutil: Error ExecError ReadError RegistryError SameFileError SpecialFileError WindowsError abspath chown
    collections copy copy2 copyfile copyfileobj copymode copystat copytree disk_usage errno fnmatch
    get_archive_formats get_terminal_size get_unpack_formats getgrnam getpwnam ignore_patterns make_archive move nt os
    posix register_archive_format register_unpack_format rmtree stat sys unpack_archive unregister_archive_format
    unregister_unpack_format warnings which
  tempfile: NamedTemporaryFile SpooledTemporaryFile TemporaryDirectory TemporaryFile gettempdir gettempdirb
    gettempprefix gettempprefixb mkdtemp mkstemp mktemp tempdir template
  textwrap: TextWrapper dedent fill indent re shorten string wrap
  urllib.parse: DefragResult DefragResultBytes ParseResult ParseResultBytes Quoter ResultBase SplitResult
    SplitResultBytes clear_cache collections functools ipaddress math namedtuple non_hierarchical parse_qs parse_qsl
    quote quote_from_bytes quote_plus re scheme_chars splitattr splithost splitnport splitpasswd splitport splitquery
    splittag splittype splituser splitvalue sys to_bytes types unquote unquote_plus unquote_to_bytes unwrap urldefrag
    urlencode urljoin urlparse urlsplit urlunparse urlunsplit uses_fragment uses_netloc uses_params uses_query
    uses_relative warnings
  uuid: Enum SafeUUID bytes_ ctypes getnode int_ lib libname main os platform sys time uuid1 uuid3 uuid4 uuid5 uuid6
    uuid7 uuid8
`.trim().split(/\n {2}(?! )/).map((row) => row.split(/:?\s+/)).map(([owner, ...names]) => [owner, names]),
);
