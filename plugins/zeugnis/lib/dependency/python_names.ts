/** Which import names come from a distribution of another name. */
import { words } from "./ecosystem.ts";

/** Also holds what a framework documents as part of itself, as FastAPI does Starlette. */
export const PROVIDERS = new Map(
  words(`
  PIL=pillow yaml=pyyaml cv2=opencv sklearn=scikit-learn skimage=scikit-image skopt=scikit-optimize
  bs4=beautifulsoup4 dateutil=python-dateutil dotenv=python-dotenv jwt=pyjwt jose=python-jose attr=attrs
  Crypto=pycryptodome,pycrypto Cryptodome=pycryptodomex OpenSSL=pyopenssl MySQLdb=mysqlclient fitz=pymupdf
  git=gitpython github=pygithub serial=pyserial usb=pyusb zmq=pyzmq nacl=pynacl dns=dnspython bson=pymongo,motor
  gridfs=pymongo,motor pymongo=motor,mongoengine grpc=grpcio grpc_tools=grpcio-tools grpc_status=grpcio-status
  google=protobuf,googleapis-common-protos,firebase-admin,grpcio-tools googleapiclient=google-api-python-client
  apiclient=google-api-python-client vertexai=google-cloud-aiplatform rest_framework=djangorestframework
  rest_framework_simplejwt=djangorestframework-simplejwt corsheaders=django-cors-headers
  django_filters=django-filter mpl_toolkits=matplotlib pylab=matplotlib win32api=pywin32 win32com=pywin32
  win32con=pywin32 win32gui=pywin32 pythoncom=pywin32 pywintypes=pywin32 wx=wxpython gi=pygobject OpenGL=pyopengl
  Bio=biopython socks=pysocks sentry_sdk=sentry-sdk speech_recognition=speechrecognition websocket=websocket-client
  kafka=kafka-python snappy=python-snappy ldap=python-ldap magic=python-magic docx=python-docx pptx=python-pptx
  xdist=pytest-xdist markdown_it=markdown-it-py IPython=ipython,ipykernel,jupyter osgeo=gdal
  imblearn=imbalanced-learn haystack=farm-haystack tavily=tavily-python whisper=openai-whisper pwn=pwntools
  z3=z3-solver jenkins=python-jenkins Xlib=python-xlib pkg_resources=setuptools slack=slackclient,slack-sdk
  mdx_math=python-markdown-math autogen=ag2 faiss=faiss-cpu pyximport=cython functorch=torch absl=absl-py odf=odfpy
  pydantic=fastapi,pydantic-settings,sqlmodel,mcp,fastmcp,langchain,langgraph,openai-agents
  pydantic_core=pydantic starlette=fastapi,mcp,fastmcp mcp=fastmcp werkzeug=flask
  jinja2=flask,sphinx markupsafe=flask,jinja2 click=flask itsdangerous=flask botocore=boto3,aioboto3
  sniffio=anyio,trio greenlet=gevent,eventlet urllib3=requests sqlalchemy=sqlmodel,alembic docutils=sphinx kombu=celery asgiref=django
  langchain_core=langchain,langgraph keras=tensorflow
  pydispatch=pydispatcher serpapi=google-search-results vcr=vcrpy,pytest-recording,pytest-vcr nio=matrix-nio cassandra=scylla-driver
  pinecone=pinecone-client Levenshtein=python-levenshtein pydrive=pydrive2
  ffmpeg=ffmpeg-python pdfminer=pdfplumber newspaper=newspaper3k,newspaper4k multipart=python-multipart
  tensorboard=tensorflow lightning_fabric=pytorch-lightning uuid_extensions=uuid7 allauth=django-allauth environ=django-environ
`).map((row) => [row.split("=")[0], row.split("=")[1].split(",")]),
);
