/** Much-used names, and honest names that resemble them, in each registry's normal form. */
import { words } from "./ecosystem.ts";

export const POPULAR_PYPI = words(`
  requests urllib3 boto3 botocore setuptools certifi idna charset-normalizer typing-extensions python-dateutil
  packaging numpy pyyaml s3transfer six cryptography pandas pydantic pydantic-core pydantic-settings attrs protobuf
  click jinja2 markupsafe platformdirs pytz jmespath cffi pycparser pyjwt wheel importlib-metadata colorama filelock
  aiohttp virtualenv tomli tomlkit pluggy pytest pytest-cov pytest-asyncio pytest-mock pytest-xdist pytest-django
  pytest-timeout pyarrow sqlalchemy jsonschema psutil scipy pillow pygments httpx httpcore anyio sniffio tqdm rich
  werkzeug flask flask-cors flask-login flask-sqlalchemy django djangorestframework django-cors-headers fastapi
  starlette uvicorn gunicorn celery redis psycopg psycopg2 psycopg2-binary asyncpg pymongo pymysql mysqlclient
  alembic beautifulsoup4 lxml openpyxl matplotlib seaborn plotly scikit-learn scikit-image tensorflow keras torch
  torchvision torchaudio transformers tokenizers datasets accelerate diffusers safetensors huggingface-hub
  sentence-transformers openai anthropic tiktoken langchain langchain-core langchain-community langchain-openai
  langgraph litellm llama-index chromadb python-dotenv python-multipart python-jose paramiko bcrypt pynacl pyopenssl
  pycryptodome pycryptodomex passlib selenium playwright scrapy opencv-python networkx sympy nltk spacy gensim
  xgboost lightgbm statsmodels polars duckdb streamlit gradio jupyter jupyterlab notebook ipython ipykernel black
  flake8 pylint isort mypy ruff coverage hypothesis pre-commit sphinx mkdocs mkdocs-material twine build hatchling
  poetry poetry-core cython grpcio grpcio-tools docker kubernetes ansible websockets websocket-client aiofiles
  tenacity typer tabulate termcolor loguru structlog sentry-sdk prometheus-client opentelemetry-api
  opentelemetry-sdk marshmallow simplejson orjson ujson msgpack markdown docutils regex chardet arrow pendulum babel
  faker freezegun responses gevent greenlet tornado twisted pyzmq itsdangerous blinker cachetools decorator wrapt
  joblib pyparsing oauthlib requests-oauthlib google-auth google-api-python-client google-cloud-storage
  azure-identity awscli stripe twilio elasticsearch pyspark numba pygame pyinstaller pyserial pywin32 discord-py
  gitpython jellyfish xmltodict watchdog setproctitle dnspython email-validator pypdf pymupdf python-docx reportlab
  mlflow wandb pyright toml trio mcp boto scapy psycopg-binary pyaml tomli-w httpie unicorn hypercorn grequests
  pytest-cover pycrypto pyarrow-hotfix jinja fastai fastmcp openapi pandera panda3d pyglet pylama pytype scrypt
  cchardet torchtext requests-mock willow pypdf2 pytest-mypy djongo markdown2 rtoml ipywidgets flasgger dataset
  authlib oauth2 kubernetes-asyncio grpclib transforms3d blacken-docs tensorflowjs blinkpy coveralls pymssql pyasn1
  asyncpraw pyside6 paramz dockerpty tokenizer msgspec playwright-stealth jmespath-community
`);

export const POPULAR_CRATES = words(`
  serde serde-json serde-derive serde-yaml serde-yml tokio tokio-util tokio-stream syn quote proc-macro2 rand
  rand-core libc regex clap anyhow thiserror log env-logger tracing tracing-subscriber futures futures-util
  async-trait reqwest hyper hyper-util axum actix-web rocket tower tower-http chrono time uuid base64 bytes bitflags
  itertools lazy-static once-cell parking-lot crossbeam rayon hashbrown indexmap smallvec semver toml url http
  rustls openssl native-tls sha2 ring hex tempfile walkdir criterion proptest diesel sqlx rusqlite redis tonic prost
  bincode flate2 num-traits rust-decimal dashmap wasm-bindgen web-sys js-sys winapi windows-sys cfg-if memchr nom
  strum dotenv dotenvy indicatif colored console crossterm ratatui image ndarray nalgebra bevy tauri pyo3
  jsonwebtoken mockall structopt bindgen cbindgen tokio-rustls tokio-tungstenite chronos openssh
`);

export const POPULAR_GO = words(`
  github.com/stretchr/testify github.com/sirupsen/logrus github.com/spf13/cobra github.com/spf13/viper
  github.com/spf13/pflag github.com/gin-gonic/gin github.com/gorilla/mux github.com/gorilla/websocket
  github.com/google/uuid github.com/google/go-cmp github.com/pkg/errors github.com/golang/protobuf
  github.com/golang-jwt/jwt github.com/prometheus/client_golang github.com/labstack/echo github.com/gofiber/fiber
  github.com/go-chi/chi github.com/go-sql-driver/mysql github.com/lib/pq github.com/jackc/pgx
  github.com/jmoiron/sqlx github.com/mattn/go-sqlite3 github.com/redis/go-redis github.com/go-redis/redis
  github.com/aws/aws-sdk-go github.com/aws/aws-sdk-go-v2 github.com/rs/zerolog github.com/urfave/cli
  github.com/fatih/color github.com/joho/godotenv github.com/boltdb/bolt github.com/fsnotify/fsnotify
  github.com/davecgh/go-spew github.com/mitchellh/mapstructure github.com/go-playground/validator
  github.com/burntsushi/toml github.com/onsi/ginkgo github.com/onsi/gomega github.com/shopspring/decimal
  github.com/charmbracelet/bubbletea github.com/hashicorp/go-multierror github.com/docker/docker go.uber.org/zap
  google.golang.org/grpc google.golang.org/protobuf gopkg.in/yaml gorm.io/gorm go.mongodb.org/mongo-driver
  k8s.io/client-go golang.org/x/crypto golang.org/x/net golang.org/x/sys golang.org/x/text golang.org/x/sync
`);

export const POPULAR_GEMS = words(`
  rails rake rack bundler rspec rspec-rails rspec-core minitest nokogiri activesupport activerecord actionpack
  railties devise puma unicorn sidekiq redis pg mysql2 sqlite3 faraday httparty rest-client json rubocop
  rubocop-rails rubocop-rspec capybara selenium-webdriver factory_bot factory_bot_rails faker ffaker webmock
  simplecov byebug pry sinatra jekyll bootsnap bcrypt jbuilder sprockets turbo-rails stimulus-rails kaminari pundit
  cancancan omniauth carrierwave paperclip dotenv dotenv-rails aws-sdk-s3 stripe jwt thor i18n tzinfo addressable
  concurrent-ruby rubyzip mini_magick graphql brakeman capistrano fastlane cocoapods colorize listen spring sprig
`);

/** npm's list comes from a package. It ranks by downloads, which puts these much-typed names too far down. */
export const HOUSEHOLD_NPM = words(`
  mongoose electron nodemailer sequelize fastify passport bcrypt bcryptjs discord.js puppeteer cheerio nodemon helmet
  multer morgan svelte jquery bootstrap ethers typeorm prisma stripe twilio firebase openai langchain socket.io mysql
  mysql2 sqlite3 mongodb cypress react-native styled-components express-session express-validator cookie-parser
`);
