openapi: 3.1.0
info:
  title: Tallyhouse
  version: 0.1.0
  summary: Load files and streams into tables, with every record accounted for.
  description: >-
    Post a job, and workers load its source into a table. Records read always equal those loaded, rejected and filtered;
    each reject is kept, explained and can be replayed. Names and status codes follow the Imply Polaris v1 API.


    In a request, null for an optional property means that it is absent, a read-only property is ignored, and any other
    property that is not listed is refused. 64-bit integers are exact in both directions.


    An operation needs every permission in its `x-permissions`; `Admin` stands for the service's admin key.
    `x-unsupported` lists the Polaris properties or values that are refused by name.
  license: { name: Apache-2.0, identifier: Apache-2.0 }
servers:
  - url: /
security:
  - bearer: []
  - basic: []
tags:
  - { name: Jobs, description: "A job loads, deletes or restores data in one table." }
  - name: Rejects
    description: "Records that a job could not load, with their bytes, position and reasons."
  - { name: Files, description: Uploads that batch jobs read. }
  - { name: Tables, description: Delta Lake tables that jobs write and queries read. }
  - { name: Query, description: SQL over tables and system tables. }
  - { name: Connections, description: "Brokers, buckets, folders and push endpoints." }
  - { name: Events, description: Records pushed over HTTP. }
  - { name: Projects, description: Separate spaces in one service. }
  - { name: API keys, description: Keys with chosen permissions in one project. }
  - { name: Service, description: Probes and metrics for operators. }

paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [Service]
      summary: Tell whether the process is alive
      security: []
      responses:
        "200":
          description: The process answers.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Probe" }
              example: { status: ok }
        default: { $ref: "#/components/responses/Error" }

  /readyz:
    get:
      operationId: getReadiness
      tags: [Service]
      summary: Tell whether jobs can be accepted
      description: >-
        Answers 503 while Redis is away.
      security: []
      responses:
        "200":
          description: Jobs can be accepted.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Probe" }
              example: { status: ok }
        default: { $ref: "#/components/responses/Error" }

  /metrics:
    get:
      operationId: getPrometheusMetrics
      tags: [Service]
      summary: Read metrics for Prometheus
      description: >-
        A project's key sees only that project's series.
      x-permissions: [ViewJobs]
      responses:
        "200":
          description: Metrics in the Prometheus text format.
          content:
            text/plain:
              schema: { type: string }
              example: "tallyhouse_http_request_duration_seconds_count{project=\"default\",operation=\"getJob\",status=\"200\"} 7\n"
        default: { $ref: "#/components/responses/Error" }

  /v1/projects:
    get:
      operationId: listProjects
      tags: [Projects]
      summary: List projects
      description: >-
        A project's key sees only its own project.
      x-permissions: []
      responses:
        "200":
          description: The projects, by name.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ProjectList" }
              example: [{ metadata: { uid: default, name: default } }]
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createProject
      tags: [Projects]
      summary: Add a project
      description: >-
        A project has its own files, tables, connections, jobs and keys. Its name is also its id.
      x-permissions: [Admin]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ProjectSpec" }
            example: { name: staging }
      responses:
        "201":
          description: The new project.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Project" }
              example: { metadata: { uid: staging, name: staging } }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/status:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: getStatus
      tags: [Projects]
      summary: See the service's state and what your key may do
      x-permissions: []
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ServiceStatus" }
              example:
                version: 0.1.0
                workers: 2
                caller: { id: admin, name: admin, admin: true, permissions: [ViewJobs] }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/apikeys:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: listApiKeys
      tags: [API keys]
      summary: List a project's keys
      x-permissions: [ManageApiKeys]
      parameters:
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of keys, without their secrets.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ApiKeyList" }
              example:
                values:
                  - id: 5c1f0a9e
                    name: loader
                    permissions: [ManageFiles]
                    createdTimestamp: "2025-03-01T09:00:00.000Z"
                moreResultsAvailable: false
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createApiKey
      tags: [API keys]
      summary: Make a key
      description: >-
        The secret is shown in this reply only. A key cannot grant a permission that it lacks.
      x-permissions: [ManageApiKeys]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ApiKeySpec" }
            example: { name: loader, permissions: [ManageFiles] }
      responses:
        "201":
          description: The key, with its secret.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/NewApiKey" }
              example:
                id: 5c1f0a9e
                name: loader
                permissions: [ManageFiles]
                createdTimestamp: "2025-03-01T09:00:00.000Z"
                apiKey: thk_example
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/apikeys/{keyId}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/KeyId"
    delete:
      operationId: deleteApiKey
      tags: [API keys]
      summary: Revoke a key
      description: >-
        It stops working at once, in every API process.
      x-permissions: [ManageApiKeys]
      responses:
        "204":
          description: Revoked.
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/files:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: listFiles
      tags: [Files]
      summary: List uploaded files
      x-permissions: [ManageFiles]
      parameters:
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of files, by name.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FileList" }
              example:
                files:
                  - id: 7d0e41b2
                    name: orders.ndjson
                    sizeBytes: 2048
                    dataFormat: nd-json
                    digest: { algo: md5, hash: 9e107d9d372bb6826bd81d3542a419d6 }
                totalCount: 1
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: uploadFile
      tags: [Files]
      summary: Upload a file
      description: >-
        The part named `file` is streamed to storage, up to 10 GB. A job keeps the file that it was given, even if the
        name is later overwritten or deleted.
      x-permissions: [ManageFiles]
      parameters:
        - name: overwrite
          in: query
          description: Replace a file of the same name instead of answering 409.
          schema: { type: boolean }
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema: { $ref: "#/components/schemas/FileUpload" }
      responses:
        "201": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/files/{fileName}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/FileName"
    get:
      operationId: getFile
      tags: [Files]
      summary: Describe an uploaded file
      x-permissions: [ManageFiles]
      responses:
        "200": { $ref: "#/components/responses/File" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteFile
      tags: [Files]
      summary: Delete an uploaded file
      description: >-
        Rows that were loaded from it stay.
      x-permissions: [ManageFiles]
      responses:
        "204":
          description: Deleted.
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/tables:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: listTables
      tags: [Tables]
      summary: List tables
      x-permissions: [ViewTables]
      parameters:
        - name: name
          in: query
          description: Only the table of this name.
          schema: { type: string }
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of tables, by name.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TableList" }
              example: { values: [], moreResultsAvailable: false }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createTable
      tags: [Tables]
      summary: Create a table
      description: >-
        A name that is taken is a 409.
      x-permissions: [ManageTables]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TableSpec" }
            example: { name: orders, type: detail, schema: [{ name: id, dataType: long, nullable: false }] }
      responses:
        "201": { $ref: "#/components/responses/Table" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/tables/{tableName}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/TableName"
    get:
      operationId: getTable
      tags: [Tables]
      summary: Describe a table
      x-permissions: [ViewTables]
      responses:
        "200": { $ref: "#/components/responses/Table" }
        default: { $ref: "#/components/responses/Error" }
    put:
      operationId: updateTable
      tags: [Tables]
      summary: Change a table
      description: >-
        Adds columns, relaxes `nullable`, or widens a type in one atomic rewrite. A stale `version` is a 409.
      x-permissions: [ManageTables]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TableSpec" }
            example:
              name: orders
              version: 0
              schema: [{ name: id, dataType: long }, { name: note, dataType: string }]
      responses:
        "200": { $ref: "#/components/responses/Table" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/connections:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: listConnections
      tags: [Connections]
      summary: List connections
      x-permissions: [ManageConnections]
      parameters:
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of connections, by name.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ConnectionList" }
              example: { values: [{ name: clicks, type: push_streaming }], moreResultsAvailable: false }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createConnection
      tags: [Connections]
      summary: Create a connection
      description: >-
        Secrets are encrypted at rest and never shown again. A name that is taken is a 409.
      x-permissions: [ManageConnections]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Connection" }
            example: { name: broker, type: kafka, bootstrapServers: "kafka.example.com:9092", topicName: orders }
      responses:
        "201": { $ref: "#/components/responses/Connection" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/connections/{connectionName}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/ConnectionName"
    get:
      operationId: getConnection
      tags: [Connections]
      summary: Describe a connection
      x-permissions: [ManageConnections]
      responses:
        "200": { $ref: "#/components/responses/Connection" }
        default: { $ref: "#/components/responses/Error" }
    patch:
      operationId: updateConnection
      tags: [Connections]
      summary: Change a connection
      description: >-
        Each property given replaces the stored one, and blocked jobs pick the change up. Pointing a connection at
        another host needs its secrets again.
      x-permissions: [ManageConnections]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ConnectionPatch" }
            example: { secrets: { type: sasl_plain, username: loader, password: new-password } }
      responses:
        "200": { $ref: "#/components/responses/Connection" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: deleteConnection
      tags: [Connections]
      summary: Delete a connection
      description: >-
        Refused with 409 while a job uses it.
      x-permissions: [ManageConnections]
      responses:
        "204":
          description: Deleted.
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/connections/{connectionName}/test:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/ConnectionName"
    post:
      operationId: testConnection
      tags: [Connections]
      summary: Try a connection
      description: >-
        Answers 400 with the cause if it does not work.
      x-permissions: [ManageConnections]
      responses:
        "200":
          description: It works.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Probe" }
              example: { status: ok }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    get:
      operationId: listJobs
      tags: [Jobs]
      summary: List jobs
      description: >-
        Each job comes with its totals and progress.
      x-permissions: [ViewJobs]
      parameters:
        - name: type
          in: query
          description: Only jobs of this type.
          schema: { $ref: "#/components/schemas/JobType" }
        - name: executionStatus
          in: query
          description: Only jobs in this state.
          schema: { $ref: "#/components/schemas/ExecutionStatus" }
        - name: healthStatus
          in: query
          description: Only jobs in this health.
          schema: { $ref: "#/components/schemas/HealthStatus" }
        - name: targetTableName
          in: query
          description: Only jobs that write to this table.
          schema: { type: string }
        - name: connectionName
          in: query
          description: Only jobs that read from this connection.
          schema: { type: string }
        - name: searchString
          in: query
          description: Only jobs whose id starts with this text, or whose table or source has it from the start of a word.
          schema: { type: string }
        - name: sortColumn
          in: query
          description: What to order by.
          schema: { type: string, enum: [createdTimestamp, lastUpdatedTimestamp], default: createdTimestamp }
        - name: sortOrder
          in: query
          description: The direction of the order.
          schema: { type: string, enum: [asc, desc], default: desc }
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of jobs.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/JobList" }
              example: { values: [], moreResultsAvailable: false }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: createJob
      tags: [Jobs]
      summary: Start a job
      description: >-
        The spec is compiled at once, so whatever can be known to be wrong without reading the source is a 400. A spec
        that sends rejects to targets also needs `ReadRejects`.
      x-permissions: [ManageIngestionJobs]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/JobSpec" }
            example:
              type: batch
              target: { type: table, tableName: orders }
              createTableIfNotExists: true
              source: { type: uploaded, fileList: [orders.ndjson] }
      responses:
        "201": { $ref: "#/components/responses/NewJob" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/preview:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    post:
      operationId: previewJob
      tags: [Jobs]
      summary: See what a job would do
      description: >-
        Runs the spec on the first 1,000 records. Writes nothing and moves no offset.
      x-permissions: [ManageIngestionJobs, ReadRejects]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/JobSpec" }
            example:
              type: batch
              target: { type: table, tableName: orders }
              createTableIfNotExists: true
              source: { type: uploaded, fileList: [orders.ndjson] }
      responses:
        "200": { $ref: "#/components/responses/Preview" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJob
      tags: [Jobs]
      summary: Describe a job
      description: >-
        A spec's inline data is shown only to a key with `ReadRejects`.
      x-permissions: [ViewJobs]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200": { $ref: "#/components/responses/Job" }
        "304": { $ref: "#/components/responses/NotModified" }
        default: { $ref: "#/components/responses/Error" }
    put:
      operationId: updateJob
      tags: [Jobs]
      summary: Cancel, suspend, restart or rewrite a job
      description: >-
        A body with a `type` is a whole spec. It replaces that of a suspended or failed job, apart from its table and
        topic, without starting it. A stream keeps its offsets. A body with an `id` is the job as it was read: a changed
        spec is applied first, then a changed `desiredExecutionStatus`, and all that is read-only is ignored.
      x-permissions: [ManageIngestionJobs]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/JobUpdate" }
            example: { desiredExecutionStatus: canceled }
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/status:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobStatus
      tags: [Jobs]
      summary: Read a job's state
      x-permissions: [ViewJobs]
      responses:
        "200": { $ref: "#/components/responses/JobStatus" }
        default: { $ref: "#/components/responses/Error" }
    post:
      operationId: setJobStatus
      tags: [Jobs]
      summary: Cancel, suspend, resume or restart a job
      x-permissions: [ManageIngestionJobs]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/StatusChange" }
            example: { desiredExecutionStatus: running, maxParseExceptions: 100 }
      responses:
        "200": { $ref: "#/components/responses/JobStatus" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/logs:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobLogs
      tags: [Jobs]
      summary: Read a job's logs
      description: >-
        Logs tell the job's life and group its rejects by cause. They hold no record values and no secrets.
      x-permissions: [ViewJobs]
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - name: waitSeconds
          in: query
          description: How long to wait for an entry if there is none after the cursor.
          schema: { type: number, minimum: 0, maximum: 30 }
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: Entries, oldest first.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Logs" }
              example:
                logs:
                  - timestamp: "2025-03-01T09:00:01.000Z"
                    healthStatus: warn
                    code: CannotProcessRow
                    message: '3 records were rejected in column "id".'
                nextCursor: "4"
        "304": { $ref: "#/components/responses/NotModified" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/metrics:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobMetrics
      tags: [Jobs]
      summary: Read a job's tally
      description: >-
        The totals are provisional while a batch job runs.
      x-permissions: [ViewJobs]
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: The tally.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Metrics" }
              example:
                totals: &totals
                  numRowsRead: 100
                  numRowsProcessed: 95
                  numRowsProcessedWithWarning: 0
                  numRowsSkippedByError: 3
                  numRowsSkippedByFilter: 2
                  numRowsPersisted: 95
                  numBytesProcessed: 2048
                filteredBy: { filterExpression: 2 }
        "304": { $ref: "#/components/responses/NotModified" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/progress:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getJobProgress
      tags: [Jobs]
      summary: Read a job's progress
      x-permissions: [ViewJobs]
      responses:
        "200":
          description: The progress.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Progress" }
              example: { overallProgress: 0.4 }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/files:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: listJobFiles
      tags: [Jobs]
      summary: See what became of each input file
      x-permissions: [ViewJobs]
      parameters:
        - $ref: "#/components/parameters/PaginationLimit"
        - $ref: "#/components/parameters/PaginationOffset"
      responses:
        "200":
          description: A page of files, in the job's order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/JobFileList" }
              example:
                values: [{ name: orders.ndjson, status: loaded_with_errors, totals: *totals }]
                moreResultsAvailable: false
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/reset:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    post:
      operationId: resetJob
      tags: [Jobs]
      summary: Move a stream's offsets
      description: >-
        After `offset_out_of_range`, moves only the lost partitions to their earliest offset and logs the gap. Otherwise
        goes back to `readFromPoint`, so records load again. A push stream cannot be reset.
      x-permissions: [ManageIngestionJobs]
      responses:
        "200": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/rejects:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: listRejects
      tags: [Rejects]
      summary: List a job's rejects
      x-permissions: [ReadRejects]
      parameters:
        - $ref: "#/components/parameters/RejectCode"
        - $ref: "#/components/parameters/RejectColumn"
        - $ref: "#/components/parameters/RejectSource"
        - $ref: "#/components/parameters/RejectState"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/PaginationLimit"
      responses:
        "200":
          description: A page of rejects, in source order.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RejectList" }
              example:
                values:
                  - &reject
                    id: r-3
                    state: open
                    createdTimestamp: "2025-03-01T09:00:01.000Z"
                    sourceName: orders.ndjson
                    recordNumber: 3
                    lineNumber: 3
                    byteOffset: 214
                    raw: '{"id": "three"}'
                    rawEncoding: utf8
                    stageRecord: { id: three }
                    errors:
                      - stage: transform
                        code: InvalidValue
                        columnName: id
                        fieldName: id
                        fieldIndex: 0
                        value: three
                        message: "Cannot read 'three' as a whole number."
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/rejects/summary:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: getRejectSummary
      tags: [Rejects]
      summary: Count a job's rejects by cause
      x-permissions: [ReadRejects]
      responses:
        "200":
          description: One entry for each cause, the commonest first.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/RejectSummary" }
              example:
                values:
                  - stage: transform
                    code: InvalidValue
                    columnName: id
                    count: 3
                    openCount: 3
                    example: *reject
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/rejects/download:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    get:
      operationId: downloadRejects
      tags: [Rejects]
      summary: Download a job's rejects
      x-permissions: [ReadRejects]
      parameters:
        - name: format
          in: query
          description:
            One reject a line, a CSV file that is safe to open in a spreadsheet, or the records as a file that loads
            again.
          schema: { type: string, enum: [ndjson, csv, raw], default: ndjson }
        - $ref: "#/components/parameters/RejectCode"
        - $ref: "#/components/parameters/RejectColumn"
        - $ref: "#/components/parameters/RejectSource"
        - $ref: "#/components/parameters/RejectState"
      responses:
        "200":
          description: The rejects, streamed in source order.
          content:
            application/x-ndjson:
              schema: { type: string }
              example: "{\"id\":\"r-3\",\"state\":\"open\"}\n"
            text/csv:
              schema: { type: string }
              example: "id,state\nr-3,open\n"
            application/octet-stream:
              schema: { type: string }
              example: "{\"id\": \"three\"}\n"
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/rejects/dismiss:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    post:
      operationId: dismissRejects
      tags: [Rejects]
      summary: Close open rejects that need no loading
      x-permissions: [ManageIngestionJobs]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/DismissRequest" }
            example: { select: { code: MalformedRecord } }
      responses:
        "200":
          description: How many were closed.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Dismissal" }
              example: { dismissed: 2 }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/jobs/{jobId}/replay:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/JobId"
    post:
      operationId: replayJob
      tags: [Rejects]
      summary: Load a job's open rejects
      description: >-
        Starts a batch job that appends the open rejects of a completed batch job or of a stream. What loads, or is now
        filtered out, becomes `resolved`; the rest stays `open`. Repeating a replay loads nothing twice.
      x-permissions: [ManageIngestionJobs, ReadRejects]
      parameters:
        - name: preview
          in: query
          description: Only show the outcome.
          schema: { type: boolean }
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: false
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ReplayRequest" }
            example: { mappings: [{ columnName: id, expression: 'TRY(CAST("id" AS BIGINT))' }] }
      responses:
        "200": { $ref: "#/components/responses/Preview" }
        "201": { $ref: "#/components/responses/NewJob" }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/events/{connectionName}:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
      - $ref: "#/components/parameters/ConnectionName"
    post:
      operationId: pushEvents
      tags: [Events]
      summary: Push records to a stream
      description: >-
        The body is records on separate lines, whatever its content type, up to 16 MB after `Content-Encoding` gzip is
        undone. They are durable once this answers. A full backlog is a 429.
      x-permissions: [PushEvents]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          "*/*":
            schema: { type: string }
            example: "{\"page\": \"/\"}

              {\"page\": \"/cart\"}\n"
      responses:
        "200":
          description: The records are durable.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/PushReceipt" }
              example: { accepted: 2 }
        default: { $ref: "#/components/responses/Error" }

  /v1/projects/{projectId}/query/sql:
    parameters:
      - $ref: "#/components/parameters/ProjectId"
    post:
      operationId: querySql
      tags: [Query]
      summary: Run a query
      description: >-
        Read-only Druid SQL, under limits of time and memory. Reading `sys.errors` also needs `ReadRejects`.
      x-permissions: [AccessQueries]
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/QueryRequest" }
            example:
              query: "SELECT COUNT(*) AS n FROM orders WHERE id > ?"
              parameters: [{ type: BIGINT, value: 0 }]
      responses:
        "200":
          description: The rows, streamed in the format asked for.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/QueryResult" }
              example: [{ n: 95 }]
            application/x-ndjson:
              schema: { type: string }
              example: "{\"n\":95}\n"
            text/csv:
              schema: { type: string }
              example: "n\n95\n"
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, description: "`Authorization: Bearer KEY`" }
    basic:
      type: http
      scheme: basic
      description: "`Authorization: Basic KEY`, not encoded, or `curl -u KEY:`"

  parameters:
    ProjectId: { name: projectId, in: path, required: true, schema: { type: string }, example: default }
    JobId: { name: jobId, in: path, required: true, schema: { type: string }, example: 0b6f3c1a }
    KeyId: { name: keyId, in: path, required: true, schema: { type: string }, example: 5c1f0a9e }
    FileName: { name: fileName, in: path, required: true, schema: { type: string }, example: orders.ndjson }
    TableName: { name: tableName, in: path, required: true, schema: { type: string }, example: orders }
    ConnectionName: { name: connectionName, in: path, required: true, schema: { type: string }, example: broker }
    PaginationLimit:
      name: paginationLimit
      in: query
      description: The most entries to return.
      schema: { type: integer, minimum: 1, maximum: 1000, default: 100 }
    PaginationOffset:
      name: paginationOffset
      in: query
      description: How many entries to skip.
      schema: { type: integer, minimum: 0, maximum: 2147483647, default: 0 }
    Cursor:
      name: cursor
      in: query
      description: The `nextCursor` of an earlier reply.
      schema: { type: string, maxLength: 1000 }
    RejectCode:
      name: code
      in: query
      description: Only rejects with an error of this code.
      schema: { $ref: "#/components/schemas/RejectCode" }
    RejectColumn:
      name: columnName
      in: query
      description: Only rejects with an error in this column.
      schema: { type: string }
    RejectSource:
      name: sourceName
      in: query
      description: Only rejects from this file or topic.
      schema: { type: string }
    RejectState:
      name: state
      in: query
      description: Only rejects in this state. Superseded ones are listed only when asked for.
      schema: { $ref: "#/components/schemas/RejectState" }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: For a day, a repeat by the same API key gets the first reply. Another request under the same key is a 409.
      schema: { type: string, minLength: 1, maxLength: 255 }
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: The `ETag` of an earlier reply.
      schema: { type: string }

  responses:
    Error:
      description: The request was refused. A 429 or 503 comes with `Retry-After`.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/ErrorReply" }
          example:
            error:
              code: BadArgument
              message: "target.tableName: This property is required."
              target: target.tableName
              details: [{ code: BadArgument, message: This property is required., target: target.tableName }]
    NotModified:
      description: Nothing has changed since the reply with that `ETag`.
    File:
      description: The file.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/File" }
          example:
            id: 7d0e41b2
            name: orders.ndjson
            sizeBytes: 2048
            dataFormat: nd-json
            digest: { algo: md5, hash: 9e107d9d372bb6826bd81d3542a419d6 }
    Table:
      description: The table.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Table" }
          example:
            id: 3fa85f64
            name: orders
            type: detail
            schemaMode: strict
            schema: &columns [{ name: __time, dataType: timestamp }, { name: id, dataType: long }]
            queryableSchema: *columns
            partitioningGranularity: day
            version: 0
            totalRows: 95
            totalDataSizeBytes: 1830
            location: s3://lake/projects/default/tables/3fa85f64
    Connection:
      description: The connection, without its secrets.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/ConnectionView" }
          example:
            name: broker
            type: kafka
            bootstrapServers: "kafka.example.com:9092"
            topicName: orders
            secrets: { type: sasl_plain }
    Job:
      description: The job.
      content: &job
        application/json:
          schema: { $ref: "#/components/schemas/Job" }
          example:
            id: 0b6f3c1a
            type: batch
            target: &target { type: table, tableName: orders }
            source: &source { type: uploaded, fileList: [orders.ndjson] }
            spec: &spec { type: batch, target: *target, source: *source }
            executionStatus: running
            desiredExecutionStatus: running
            phase: loading
            health: { status: ok }
            totals: *totals
            overallProgress: 0.4
            createdBy: { id: admin, name: admin }
            createdTimestamp: "2025-03-01T09:00:00.000Z"
            lastUpdatedTimestamp: "2025-03-01T09:00:01.000Z"
    NewJob:
      description: The new job.
      headers:
        Location: { description: The job's path., schema: { type: string } }
      content: *job
    JobStatus:
      description: The job's state.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/JobStatus" }
          example: { executionStatus: running }
    Preview:
      description: What would be loaded and rejected.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Preview" }
          example:
            resolvedSpec: *spec
            records: ['{"id": 1}']
            columns: *columns
            rows: [{ __time: "2025-03-01T09:00:00.000Z", id: 1 }]
            rejects: [*reject]
            totals: *totals

  schemas:
    # Shared

    ErrorReply:
      type: object
      required: [error]
      properties:
        error:
          allOf:
            - $ref: "#/components/schemas/ErrorDetail"
            - type: object
              properties:
                details:
                  type: array
                  description: Every problem that was found.
                  items: { $ref: "#/components/schemas/ErrorDetail" }
    ErrorDetail:
      type: object
      required: [code, message]
      properties:
        code:
          type: string
          enum:
            - BadArgument
            - InvalidAuthentication
            - Forbidden
            - ObjectNotFound
            - StateConflict
            - PayloadTooLarge
            - UnsupportedMediaType
            - TooManyRequests
            - ServiceUnavailable
            - InternalError
        message: { type: string }
        target: { type: string, description: "A dotted path, such as `mappings[2].expression`." }
    Probe:
      type: object
      required: [status]
      properties:
        status: { type: string, enum: [ok] }
    Page:
      type: object
      required: [moreResultsAvailable]
      properties:
        moreResultsAvailable: { type: boolean }
    Name:
      type: string
      minLength: 1
      maxLength: 255
      pattern: '^(?!\.\.?$)[^\x00-\x1f\x7f]*$'
      x-expected: a name without control characters, other than "." and ".."
    ColumnName:
      type: string
      minLength: 1
      maxLength: 1024
      pattern: '^[^\x00]*$'
      x-expected: a name without a NUL
    Timestamp: { type: string, format: date-time }
    Count: { type: integer, minimum: 0 }
    Interval:
      type: string
      description: ISO 8601, as `start/end`. The start is inside the interval and the end is not.
      examples: [2025-01-01/2025-02-01]
    Granularity:
      type: string
      enum:
        - second
        - minute
        - five_minute
        - ten_minute
        - fifteen_minute
        - thirty_minute
        - hour
        - six_hour
        - eight_hour
        - day
        - week
        - month
        - quarter
        - year
        - all
    DataType:
      type: string
      description: "`varchar` stands for `string`, and `bigint` for `long`."
      enum:
        - string
        - varchar
        - long
        - bigint
        - double
        - float
        - boolean
        - decimal
        - timestamp
        - json
        - stringArray
        - longArray
        - doubleArray
        - floatArray
      x-unsupported:
        - thetaSketch
        - HLLSketch
        - quantilesDoublesSketch
        - variance
        - ipAddress
        - ipPrefix
        - geo
        - longStringPair
        - doubleStringPair
        - ingest_timeseries
        - complex<json>
    DecimalDigits:
      type: object
      properties:
        precision: { type: integer, minimum: 1, maximum: 38, default: 38, description: A decimal's digits in all. }
        scale:
          type: integer
          minimum: 0
          maximum: 38
          default: 9
          description: A decimal's digits after the point.

    # Projects and keys

    ProjectSpec:
      type: object
      required: [name]
      properties:
        name:
          type: string
          pattern: "^[a-z0-9][a-z0-9_-]{0,62}$"
          x-expected: up to 63 lower-case letters, digits, "-" and "_", starting with a letter or digit
    Project:
      type: object
      required: [metadata]
      properties:
        metadata:
          type: object
          required: [uid, name]
          properties:
            uid: { type: string, description: The `projectId` in paths. }
            name: { type: string }
    ProjectList: { type: array, items: { $ref: "#/components/schemas/Project" } }
    Permission:
      type: string
      description: >-
        `ManageIngestionJobs` includes `ViewJobs`, and `ManageTables` includes `ViewTables`. Whatever shows or sends the
        contents of records needs `ReadRejects`.
      enum:
        - ManageIngestionJobs
        - ViewJobs
        - ManageTables
        - ViewTables
        - ManageFiles
        - ManageConnections
        - AccessQueries
        - PushEvents
        - ReadRejects
        - ManageApiKeys
    ApiKeySpec:
      type: object
      required: [name, permissions]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        permissions: { type: array, items: { $ref: "#/components/schemas/Permission" } }
    ApiKey:
      allOf:
        - $ref: "#/components/schemas/ApiKeySpec"
        - type: object
          required: [id, createdTimestamp]
          properties:
            id: { type: string }
            createdTimestamp: { $ref: "#/components/schemas/Timestamp" }
    NewApiKey:
      allOf:
        - $ref: "#/components/schemas/ApiKey"
        - type: object
          required: [apiKey]
          properties:
            apiKey: { type: string, description: The secret. Only its hash is stored. }
    ApiKeyList:
      allOf:
        - type: object
          required: [values]
          properties:
            values: { type: array, items: { $ref: "#/components/schemas/ApiKey" } }
        - $ref: "#/components/schemas/Page"
    KeyIdentity:
      type: object
      required: [id, name]
      properties:
        id: { type: string }
        name: { type: string }
    ServiceStatus:
      type: object
      required: [version, workers, caller]
      properties:
        version: { type: string }
        workers: { type: integer, description: How many worker processes are running. }
        caller:
          allOf:
            - $ref: "#/components/schemas/KeyIdentity"
            - type: object
              required: [admin, permissions]
              properties:
                admin: { type: boolean }
                permissions: { type: array, items: { $ref: "#/components/schemas/Permission" } }

    # Files

    FileFormat: { type: string, enum: [nd-json, csv, parquet, orc, avro_ocf] }
    Compression: { type: string, enum: [gz, bz2, xz, zstd, sz, zip] }
    FileUpload:
      type: object
      required: [file]
      properties:
        file:
          type: string
          contentMediaType: application/octet-stream
          description: The content. Its `filename` names the upload.
        dataFormat: { $ref: "#/components/schemas/FileFormat" }
        compressionFormat: { $ref: "#/components/schemas/Compression" }
    File:
      type: object
      description: Format and compression are as the uploader stated them, or else as the name suggests.
      required: [id, name, sizeBytes, digest]
      properties:
        id: { type: string }
        name: { type: string }
        sizeBytes: { $ref: "#/components/schemas/Count" }
        dataFormat: { $ref: "#/components/schemas/FileFormat" }
        compressionFormat: { $ref: "#/components/schemas/Compression" }
        uploadedOnDate: { $ref: "#/components/schemas/Timestamp" }
        digest:
          type: object
          required: [algo, hash]
          properties:
            algo: { type: string, enum: [md5] }
            hash: { type: string }
    FileList:
      type: object
      required: [files, totalCount]
      properties:
        files: { type: array, items: { $ref: "#/components/schemas/File" } }
        totalCount: { $ref: "#/components/schemas/Count" }

    # Tables

    Column:
      allOf:
        - type: object
          required: [name, dataType]
          properties:
            name: { $ref: "#/components/schemas/ColumnName" }
            dataType: { $ref: "#/components/schemas/DataType" }
            nullable:
              type: boolean
              default: true
              description: "If false, a record that leaves the column null is rejected."
            type:
              type: string
              enum: [dimension, measure]
              description: The column's role in an aggregate table.
            queryAggregator: { type: string, enum: [sum, min, max], description: How a measure's values combine. }
        - $ref: "#/components/schemas/DecimalDigits"
    TableSpec:
      type: object
      required: [name]
      x-unsupported: [storagePolicy, queryGranularity]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        type:
          type: string
          enum: [detail, aggregate]
          default: detail
          description: An aggregate table rolls records up and counts them in `__count`.
        schemaMode:
          type: string
          enum: [strict, flexible]
          default: strict
          description: Jobs can add columns to a flexible table.
        schema:
          type: array
          maxItems: 2000
          description: "`__time` always exists."
          items: { $ref: "#/components/schemas/Column" }
        partitioningGranularity: { $ref: "#/components/schemas/Granularity" }
        timeResolution:
          description: What an aggregate table rounds `__time` down to.
          type: string
          enum:
            - millisecond
            - second
            - minute
            - five_minute
            - ten_minute
            - fifteen_minute
            - thirty_minute
            - hour
            - six_hour
            - eight_hour
            - day
            - week
            - month
            - quarter
            - year
            - all
        clusteringColumns: { type: array, items: { type: string } }
        description: { type: string, maxLength: 4000 }
        version: { type: integer, minimum: 0, description: The version that a change is based on. }
        id: { type: string, readOnly: true }
        totalRows: { type: integer, readOnly: true }
        totalDataSizeBytes: { type: integer, readOnly: true }
        queryableSchema:
          type: array
          readOnly: true
          description: Every column that a query can read.
          items: { $ref: "#/components/schemas/Column" }
        location:
          type: string
          readOnly: true
          description: The path or URI at which other tools read this Delta Lake table.
    Table:
      allOf:
        - $ref: "#/components/schemas/TableSpec"
        - type: object
          required: [id, type, schemaMode, schema, version, totalRows, totalDataSizeBytes, queryableSchema, location]
          properties:
            id: { type: string }
            type: { type: string, enum: [detail, aggregate] }
            schemaMode: { type: string, enum: [strict, flexible] }
            schema: { type: array, items: { $ref: "#/components/schemas/Column" } }
            version: { type: integer }
            totalRows: { $ref: "#/components/schemas/Count" }
            totalDataSizeBytes: { $ref: "#/components/schemas/Count" }
            queryableSchema: { type: array, items: { $ref: "#/components/schemas/Column" } }
            location: { type: string }
    TableList:
      allOf:
        - type: object
          required: [values]
          properties:
            values: { type: array, items: { $ref: "#/components/schemas/Table" } }
        - $ref: "#/components/schemas/Page"

    # Connections

    Connection:
      oneOf:
        - $ref: "#/components/schemas/KafkaConnection"
        - $ref: "#/components/schemas/ConfluentConnection"
        - $ref: "#/components/schemas/SchemaRegistryConnection"
        - $ref: "#/components/schemas/S3Connection"
        - $ref: "#/components/schemas/PushConnection"
        - $ref: "#/components/schemas/DirectoryConnection"
        - $ref: "#/components/schemas/MqttConnection"
      discriminator:
        propertyName: type
        mapping:
          kafka: "#/components/schemas/KafkaConnection"
          confluent: "#/components/schemas/ConfluentConnection"
          confluent_schema_registry: "#/components/schemas/SchemaRegistryConnection"
          s3: "#/components/schemas/S3Connection"
          push_streaming: "#/components/schemas/PushConnection"
          directory: "#/components/schemas/DirectoryConnection"
          mqtt: "#/components/schemas/MqttConnection"
      x-unsupported: [kinesis, azure, gcs]
    ConnectionType:
      type: string
      enum: [kafka, confluent, confluent_schema_registry, s3, push_streaming, directory, mqtt]
    ConnectionBase:
      type: object
      required: [name]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        description: { type: string, maxLength: 4000 }
    KafkaSettings:
      type: object
      required: [bootstrapServers, topicName]
      x-unsupported: [clientRack]
      properties:
        bootstrapServers: { type: string, minLength: 1, description: "Brokers as `host:port`, separated by commas." }
        topicName: { type: string, minLength: 1 }
        topicNameIsPattern:
          type: boolean
          default: false
          description: Read every topic that `topicName` matches as a regular expression.
        secrets: { $ref: "#/components/schemas/KafkaSecrets" }
        ssl: { $ref: "#/components/schemas/Ssl" }
    KafkaConnection:
      allOf:
        - { type: object, required: [type], properties: { type: { const: kafka } } }
        - $ref: "#/components/schemas/ConnectionBase"
        - $ref: "#/components/schemas/KafkaSettings"
    ConfluentConnection:
      allOf:
        - { type: object, required: [type], properties: { type: { const: confluent } } }
        - $ref: "#/components/schemas/ConnectionBase"
        - $ref: "#/components/schemas/KafkaSettings"
    SchemaRegistryConnection:
      allOf:
        - $ref: "#/components/schemas/ConnectionBase"
        - type: object
          required: [type, urls]
          properties:
            type: { const: confluent_schema_registry }
            urls: { type: array, minItems: 1, items: { $ref: "#/components/schemas/HttpUrl" } }
            secrets: { $ref: "#/components/schemas/BasicSecrets" }
    S3Connection:
      allOf:
        - $ref: "#/components/schemas/ConnectionBase"
        - type: object
          required: [type, bucket]
          x-unsupported: [awsAssumedRoleArn]
          properties:
            type: { const: s3 }
            bucket: { type: string, minLength: 1 }
            awsEndpoint: { type: string, description: The store's host or URL. Amazon S3 if absent. }
            prefix: { type: string, description: The connection reaches only keys that start with this. }
            region: { type: string, pattern: "^[a-zA-Z0-9_-]*$", x-expected: 'a region, such as "eu-west-1"' }
            secrets: { $ref: "#/components/schemas/AccessKeySecrets" }
    PushConnection:
      allOf:
        - $ref: "#/components/schemas/ConnectionBase"
        - type: object
          required: [type]
          properties:
            type: { const: push_streaming }
            endpointUrl: { type: string, readOnly: true }
    DirectoryConnection:
      allOf:
        - $ref: "#/components/schemas/ConnectionBase"
        - type: object
          required: [type, path]
          properties:
            type: { const: directory }
            path: { type: string, minLength: 1, description: A folder inside one of `TALLYHOUSE_LOCAL_ROOTS`. }
    MqttConnection:
      allOf:
        - $ref: "#/components/schemas/ConnectionBase"
        - type: object
          required: [type, url]
          properties:
            type: { const: mqtt }
            url:
              type: string
              pattern: "^(mqtts?|wss?)://[^@/]+(/.*)?$"
              x-expected: "an mqtt, mqtts, ws or wss URL with no password in it"
            secrets: { $ref: "#/components/schemas/BasicSecrets" }
    HttpUrl:
      type: string
      pattern: "^https?://[^@/]+(/.*)?$"
      x-expected: an http or https URL with no password in it
    KafkaSecrets:
      oneOf:
        - $ref: "#/components/schemas/SaslPlainSecrets"
        - $ref: "#/components/schemas/SaslScramSecrets"
      discriminator:
        propertyName: type
        mapping:
          sasl_plain: "#/components/schemas/SaslPlainSecrets"
          sasl_scram: "#/components/schemas/SaslScramSecrets"
      x-unsupported: [aws_iam, confluent]
    Login:
      type: object
      required: [username, password]
      properties:
        username: { type: string }
        password: { type: string, format: password }
    SaslPlainSecrets:
      allOf:
        - { type: object, required: [type], properties: { type: { const: sasl_plain } } }
        - $ref: "#/components/schemas/Login"
    SaslScramSecrets:
      allOf:
        - $ref: "#/components/schemas/Login"
        - type: object
          required: [type, mechanism]
          properties:
            type: { const: sasl_scram }
            mechanism: { type: string, enum: [SCRAM-SHA-256, SCRAM-SHA-512] }
    BasicSecrets:
      allOf:
        - { type: object, required: [type], properties: { type: { const: basic } } }
        - $ref: "#/components/schemas/Login"
    AccessKeySecrets:
      type: object
      required: [type, accessKeyId, accessKeySecret]
      properties:
        type: { const: access_key, x-unsupported: [aws_iam] }
        accessKeyId: { type: string }
        accessKeySecret: { type: string, format: password }
    Ssl:
      type: object
      properties:
        enabled: { type: boolean, description: On by default where there are secrets or certificates. }
        truststore: { $ref: "#/components/schemas/Certificates" }
        keystore:
          allOf:
            - $ref: "#/components/schemas/Certificates"
            - type: object
              properties:
                key: { type: string, format: password, description: The private key as PEM. It is never shown. }
    Certificates:
      type: object
      required: [type, certificates]
      properties:
        type: { const: pem }
        certificates: { type: string }
    ConnectionSettings:
      type: object
      description: The settings of every type of connection. Each type takes only its own.
      properties:
        description: { type: string }
        bootstrapServers: { type: string }
        topicName: { type: string }
        topicNameIsPattern: { type: boolean }
        ssl: { $ref: "#/components/schemas/Ssl" }
        urls: { type: array, items: { type: string } }
        bucket: { type: string }
        awsEndpoint: { type: string }
        prefix: { type: string }
        region: { type: string }
        path: { type: string }
        url: { type: string }
        endpointUrl: { type: string, readOnly: true, description: Where to push events. }
    ConnectionPatch:
      allOf:
        - $ref: "#/components/schemas/ConnectionSettings"
        - type: object
          properties:
            name: { type: string, description: Cannot be changed. }
            type: { $ref: "#/components/schemas/ConnectionType" }
            secrets: { $ref: "#/components/schemas/SecretsPatch" }
    SecretsPatch:
      type: object
      description: Whole new secrets. The type `none` removes them, and the stored type alone keeps them.
      required: [type]
      properties:
        type: { type: string, enum: [sasl_plain, sasl_scram, basic, access_key, none] }
        mechanism: { type: string }
        username: { type: string }
        password: { type: string, writeOnly: true }
        accessKeyId: { type: string }
        accessKeySecret: { type: string, writeOnly: true }
    ConnectionView:
      allOf:
        - type: object
          required: [name, type]
          properties:
            name: { type: string }
            type: { $ref: "#/components/schemas/ConnectionType" }
            secrets:
              type: object
              description: Says only which kind of secrets is stored.
              required: [type]
              properties:
                type: { type: string }
        - $ref: "#/components/schemas/ConnectionSettings"
    ConnectionList:
      allOf:
        - type: object
          required: [values]
          properties:
            values: { type: array, items: { $ref: "#/components/schemas/ConnectionView" } }
        - $ref: "#/components/schemas/Page"

    # Job specs

    JobType: { type: string, enum: [batch, streaming, sql, delete_data, drop_table, restore_data] }
    JobSpec:
      oneOf:
        - $ref: "#/components/schemas/BatchJobSpec"
        - $ref: "#/components/schemas/StreamingJobSpec"
        - $ref: "#/components/schemas/SqlJobSpec"
        - $ref: "#/components/schemas/DeleteDataJobSpec"
        - $ref: "#/components/schemas/DropTableJobSpec"
        - $ref: "#/components/schemas/RestoreDataJobSpec"
      discriminator:
        propertyName: type
        mapping:
          batch: "#/components/schemas/BatchJobSpec"
          streaming: "#/components/schemas/StreamingJobSpec"
          sql: "#/components/schemas/SqlJobSpec"
          delete_data: "#/components/schemas/DeleteDataJobSpec"
          drop_table: "#/components/schemas/DropTableJobSpec"
          restore_data: "#/components/schemas/RestoreDataJobSpec"
    JobSpecBase:
      type: object
      properties:
        context: { type: object, additionalProperties: true, description: "Accepted, and has no effect." }
        desiredExecutionStatus: { $ref: "#/components/schemas/DesiredExecutionStatus" }
    JobTarget:
      type: object
      required: [tableName]
      properties:
        type: { const: table }
        tableName: { $ref: "#/components/schemas/Name" }
        intervals:
          type: array
          description: What a replace overwrites, a delete removes, or a stream keeps.
          items: { $ref: "#/components/schemas/Interval" }
    LoadSettings:
      type: object
      properties:
        createTableIfNotExists: { type: boolean, default: false, description: A table that a job creates is flexible. }
        maxParseExceptions: { $ref: "#/components/schemas/MaxParseExceptions" }
        checks: { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/Check" } }
        errorHandling: { $ref: "#/components/schemas/ErrorHandling" }
    TransformSettings:
      type: object
      properties:
        mappings:
          type: array
          maxItems: 2000
          description: If absent, every field loads under its own name.
          items: { $ref: "#/components/schemas/Mapping" }
        filterExpression:
          type: string
          description: A condition on the input fields. Other records are counted as filtered.
        useSchemaDiscovery: { type: boolean, description: Also load the fields that no mapping names. }
        dimensionExclusions: { type: array, description: Fields that discovery leaves out., items: { type: string } }
    BatchSettings:
      type: object
      properties:
        ingestionMode:
          type: string
          enum: [append, replace]
          default: append
          description: A replace needs `target.intervals` or `replaceAll`.
        replaceAll: { type: boolean }
        partitionedBy: { $ref: "#/components/schemas/Granularity" }
        clusteringColumns: { type: array, items: { type: string } }
        skipLoadedFiles:
          { type: boolean, default: false, description: Skip files whose content this table already holds. }
    StreamSettings:
      type: object
      properties:
        readFromPoint:
          type: string
          enum: [earliest, latest]
          default: earliest
          description: Where to start if this table has no offsets for the topic.
        lateMessageRejectionPeriod:
          { type: string, description: "An ISO 8601 period, such as `P30D`. Older records are filtered." }
        earlyMessageRejectionPeriod:
          { type: string, description: An ISO 8601 period. Records further in the future are filtered. }
        replaceRunning:
          type: boolean
          default: false
          description: Cancel the table's current stream instead of answering 400.
    BatchJobSpec:
      description: Loads files, inline data or another table, all or nothing.
      allOf:
        - type: object
          required: [type, target, source]
          properties:
            type: { const: batch }
            target: { $ref: "#/components/schemas/JobTarget" }
            source: { $ref: "#/components/schemas/BatchSource" }
        - $ref: "#/components/schemas/TransformSettings"
        - $ref: "#/components/schemas/BatchSettings"
        - $ref: "#/components/schemas/LoadSettings"
        - $ref: "#/components/schemas/JobSpecBase"
    StreamingJobSpec:
      description: Loads a topic or pushed events until it is stopped.
      allOf:
        - type: object
          required: [type, target, source]
          properties:
            type: { const: streaming }
            target: { $ref: "#/components/schemas/JobTarget" }
            source: { $ref: "#/components/schemas/ConnectionSource" }
        - $ref: "#/components/schemas/TransformSettings"
        - $ref: "#/components/schemas/StreamSettings"
        - $ref: "#/components/schemas/LoadSettings"
        - $ref: "#/components/schemas/JobSpecBase"
    SqlJobSpec:
      description: Runs an `INSERT` or `REPLACE` statement.
      allOf:
        - type: object
          required: [type, query]
          properties:
            type: { const: sql }
            query: { type: string, minLength: 1 }
            parameters: { type: array, items: { $ref: "#/components/schemas/SqlParameter" } }
        - $ref: "#/components/schemas/LoadSettings"
        - $ref: "#/components/schemas/JobSpecBase"
    DeleteSettings:
      type: object
      properties:
        deleteAll: { type: boolean }
        jobId: { type: string, description: "Undo this job: remove its rows and those of its replays." }
        softDelete: { $ref: "#/components/schemas/SoftDelete" }
    SoftDelete: { type: boolean, default: true, description: Keep the data for 30 days so that it can be restored. }
    DeleteDataJobSpec:
      description: Removes the rows in `target.intervals`, all rows, or one job's rows.
      allOf:
        - type: object
          required: [type, target]
          properties:
            type: { const: delete_data }
            target: { $ref: "#/components/schemas/JobTarget" }
        - $ref: "#/components/schemas/DeleteSettings"
        - $ref: "#/components/schemas/JobSpecBase"
    DropTableJobSpec:
      description: Removes a table.
      allOf:
        - type: object
          required: [type, target]
          properties:
            type: { const: drop_table }
            target: { $ref: "#/components/schemas/JobTarget" }
            softDelete: { $ref: "#/components/schemas/SoftDelete" }
        - $ref: "#/components/schemas/JobSpecBase"
    RestoreDataJobSpec:
      description: Brings softly deleted rows back, once.
      allOf:
        - type: object
          required: [type, target, interval]
          x-unsupported: [versions]
          properties:
            type: { const: restore_data }
            target: { $ref: "#/components/schemas/JobTarget" }
            interval: { $ref: "#/components/schemas/Interval" }
        - $ref: "#/components/schemas/JobSpecBase"
    Mapping:
      type: object
      required: [columnName, expression]
      properties:
        columnName: { $ref: "#/components/schemas/ColumnName" }
        expression: { type: string, minLength: 1, description: Druid SQL over the input fields. }
        isAggregation: { type: boolean, description: The expression is a measure of an aggregate table. }
        onError: { $ref: "#/components/schemas/ErrorPolicy" }

    # Sources

    Source:
      oneOf:
        - $ref: "#/components/schemas/UploadedSource"
        - $ref: "#/components/schemas/InlineSource"
        - $ref: "#/components/schemas/S3Source"
        - $ref: "#/components/schemas/DirectorySource"
        - $ref: "#/components/schemas/TableSource"
        - $ref: "#/components/schemas/RejectsSource"
        - $ref: "#/components/schemas/ConnectionSource"
      discriminator:
        propertyName: type
        mapping:
          uploaded: "#/components/schemas/UploadedSource"
          inline: "#/components/schemas/InlineSource"
          s3: "#/components/schemas/S3Source"
          directory: "#/components/schemas/DirectorySource"
          table: "#/components/schemas/TableSource"
          rejects: "#/components/schemas/RejectsSource"
          connection: "#/components/schemas/ConnectionSource"
    BatchSource:
      oneOf:
        - $ref: "#/components/schemas/UploadedSource"
        - $ref: "#/components/schemas/InlineSource"
        - $ref: "#/components/schemas/S3Source"
        - $ref: "#/components/schemas/DirectorySource"
        - $ref: "#/components/schemas/TableSource"
        - $ref: "#/components/schemas/RejectsSource"
      discriminator:
        propertyName: type
        mapping:
          uploaded: "#/components/schemas/UploadedSource"
          inline: "#/components/schemas/InlineSource"
          s3: "#/components/schemas/S3Source"
          directory: "#/components/schemas/DirectorySource"
          table: "#/components/schemas/TableSource"
          rejects: "#/components/schemas/RejectsSource"
      x-unsupported: [azure, gcs]
    SourceBase:
      type: object
      description: What is left out is inferred from a sample, and shown in the job's `resolvedSpec`.
      properties:
        inputSchema: { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/InputField" } }
        formatSettings: { $ref: "#/components/schemas/FormatSettings" }
    UploadedSource:
      allOf:
        - type: object
          required: [type, fileList]
          properties:
            type: { const: uploaded }
            fileList: { type: array, minItems: 1, items: { type: string } }
        - $ref: "#/components/schemas/SourceBase"
    InlineSource:
      allOf:
        - type: object
          required: [type, data]
          properties:
            type: { const: inline }
            data: { type: string }
        - $ref: "#/components/schemas/SourceBase"
    ObjectSelection:
      type: object
      description: Give one of `objects`, `prefixes`, `uris` and `pattern`.
      required: [connectionName]
      properties:
        connectionName: { type: string }
        objects: { type: array, items: { type: string } }
        prefixes: { type: array, items: { type: string } }
        uris: { type: array, items: { type: string } }
        pattern: { type: string, description: "A glob, such as `2025/**/*.csv`." }
    S3Source:
      allOf:
        - { type: object, required: [type], properties: { type: { const: s3 } } }
        - $ref: "#/components/schemas/ObjectSelection"
        - $ref: "#/components/schemas/SourceBase"
    DirectorySource:
      allOf:
        - { type: object, required: [type], properties: { type: { const: directory } } }
        - $ref: "#/components/schemas/ObjectSelection"
        - $ref: "#/components/schemas/SourceBase"
    TableSource:
      allOf:
        - type: object
          required: [type, tableName]
          properties:
            type: { const: table }
            tableName: { type: string }
            interval: { $ref: "#/components/schemas/Interval" }
        - $ref: "#/components/schemas/SourceBase"
    ConnectionSource:
      allOf:
        - type: object
          required: [type, connectionName]
          properties:
            type: { const: connection }
            connectionName: { type: string }
        - $ref: "#/components/schemas/SourceBase"
    RejectsSource:
      description: The source of a replay. It appears in replies only.
      x-reply-only: true
      allOf:
        - type: object
          required: [type, jobId]
          properties:
            type: { const: rejects }
            jobId: { type: string }
        - $ref: "#/components/schemas/SourceBase"
    InputField:
      allOf:
        - type: object
          required: [name]
          properties:
            name: { type: string, minLength: 1 }
            dataType: { $ref: "#/components/schemas/DataType" }
            optional: { type: boolean, description: "CSV: a file's header may lack it, and it is then null." }
        - $ref: "#/components/schemas/DecimalDigits"
    Format:
      type: string
      description: "`nd-json` also reads a top-level array and pretty-printed objects."
      enum: [nd-json, csv, parquet, orc, avro_ocf, avro_stream, protobuf, kafka]
      x-unsupported: [kinesis, regex]
    FormatSettings:
      type: object
      description: Format and compression come from the file's name unless they are stated here or on the upload.
      x-unsupported: [flattenSpec, extractUnionsByType]
      properties:
        format: { $ref: "#/components/schemas/Format" }
        compressionFormat: { $ref: "#/components/schemas/Compression" }
        encoding: { type: string, default: utf-8, description: "Text formats: the character encoding." }
        delimiter: { type: string, minLength: 1, description: "CSV: what separates fields." }
        listDelimiter:
          type: string
          minLength: 1
          description: "CSV: what separates the values of a list in one field."
        columns:
          type: array
          maxItems: 2000
          description: "CSV: the fields' names, for a file with no header."
          items: { type: string }
        skipHeaderRows: { type: integer, minimum: 0, description: "CSV: lines to skip at the start." }
        hasHeader: { type: boolean, description: "CSV: whether the first line that is read names the fields." }
        trailingDelimiters:
          type: integer
          minimum: 0
          description: "CSV: how many delimiters end each record, after its last field."
        trim: { type: boolean, description: "CSV: drop the spaces around a field, outside its quotes." }
        quote: { type: string, maxLength: 1, description: "CSV: the quote character, or empty for none." }
        nullValues: { type: array, description: "CSV: texts that stand for null.", items: { type: string } }
        decimalSeparator: { type: string, enum: [".", ","], description: "CSV: the decimal mark." }
        thousandsSeparator:
          type: string
          enum: ["", ",", ".", " ", "'"]
          description: "CSV: what separates groups of three digits in a number, or empty for nothing."
        binaryAsString: { type: boolean, description: "Parquet, ORC and Avro: read bytes as UTF-8 text." }
        schema: { $ref: "#/components/schemas/AvroSchema" }
        parseSchemaProvider: { $ref: "#/components/schemas/SchemaProvider" }
        valueFormat: { $ref: "#/components/schemas/FormatSettings" }
        keyFormat: { $ref: "#/components/schemas/FormatSettings" }
        headerFormat:
          type: object
          description: "Kafka: how to read headers."
          properties:
            format: { const: string }
            type: { const: string }
            encoding: { type: string, default: utf-8 }
        keyColumnName: { type: string, default: kafka.key }
        timestampColumnName: { type: string, default: kafka.timestamp }
        headerLabelPrefix: { type: string, default: kafka.header. }
    AvroSchema:
      description: An Avro schema, as an object or as JSON text.
      type: [object, string]
      additionalProperties: true
    SchemaProvider:
      oneOf:
        - $ref: "#/components/schemas/RegistrySchemaProvider"
        - $ref: "#/components/schemas/InlineAvroSchemaProvider"
        - $ref: "#/components/schemas/InlineProtobufSchemaProvider"
      discriminator:
        propertyName: type
        mapping:
          connection: "#/components/schemas/RegistrySchemaProvider"
          inline-avro: "#/components/schemas/InlineAvroSchemaProvider"
          inline-protobuf: "#/components/schemas/InlineProtobufSchemaProvider"
    RegistrySchemaProvider:
      type: object
      required: [type, connectionName]
      properties:
        type: { const: connection }
        connectionName: { type: string }
    InlineAvroSchemaProvider:
      type: object
      required: [type, schema]
      properties:
        type: { const: inline-avro }
        schema: { $ref: "#/components/schemas/AvroSchema" }
    InlineProtobufSchemaProvider:
      type: object
      required: [type, descriptor, protoMessageType]
      properties:
        type: { const: inline-protobuf }
        descriptor: { type: string, description: "A `FileDescriptorSet`, in base64." }
        protoMessageType: { type: string }

    # Handling bad records

    Stage: { type: string, enum: [parse, transform, check, load] }
    ErrorPolicy:
      type: string
      description: >-
        `keep` stores the reject. `discard` only counts it. `fail` stops the job at the first, which is kept. `null`
        loads the row with that value null and keeps the record as a warning.
      enum: [keep, discard, fail, "null"]
    MaxParseExceptions:
      type: integer
      minimum: 0
      description: How many bad records, of any stage, to tolerate. One more fails the job. No limit if absent.
    Check:
      type: object
      required: [name, expression]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        expression:
          type: string
          minLength: 1
          description: A condition on the output columns. False rejects; null passes.
        onError: { $ref: "#/components/schemas/ErrorPolicy" }
    ErrorHandling:
      type: object
      properties:
        onRecordError: { $ref: "#/components/schemas/ErrorPolicy" }
        stages:
          type: object
          description: Overrides `onRecordError` for a stage.
          properties:
            parse: { $ref: "#/components/schemas/ErrorPolicy" }
            transform: { $ref: "#/components/schemas/ErrorPolicy" }
            check: { $ref: "#/components/schemas/ErrorPolicy" }
            load: { $ref: "#/components/schemas/ErrorPolicy" }
        maxErrorPercent:
          type: number
          minimum: 0
          maximum: 100
          description: "Judged on a batch job's final counts, and on a stream's latest records."
        minRowsForPercent:
          type: integer
          minimum: 1
          default: 1000
          description: How many of a stream's records the percentage is judged on.
        onFileError:
          type: string
          enum: [fail, skip, tolerate]
          default: fail
          description: For a file that is missing, cut short or not of its format. `tolerate` loads its records up to the fault.
        recordPolicy:
          type: string
          enum: [ORIGINAL_RECORD, STAGE_RECORD]
          default: ORIGINAL_RECORD
          description: Whether targets get the source's bytes, or the record as the failing stage saw it.
        targets:
          type: array
          maxItems: 16
          description: Each gets a copy of every reject after its commit.
          items: { $ref: "#/components/schemas/RejectTarget" }
    RejectTarget:
      oneOf:
        - $ref: "#/components/schemas/KafkaRejectTarget"
        - $ref: "#/components/schemas/MqttRejectTarget"
        - $ref: "#/components/schemas/DirectoryRejectTarget"
        - $ref: "#/components/schemas/S3RejectTarget"
        - $ref: "#/components/schemas/TableRejectTarget"
      discriminator:
        propertyName: type
        mapping:
          kafka: "#/components/schemas/KafkaRejectTarget"
          mqtt: "#/components/schemas/MqttRejectTarget"
          directory: "#/components/schemas/DirectoryRejectTarget"
          s3: "#/components/schemas/S3RejectTarget"
          table: "#/components/schemas/TableRejectTarget"
    TopicTarget:
      type: object
      required: [connectionName, topicName]
      properties:
        connectionName: { type: string }
        topicName: { type: string, minLength: 1 }
    FolderTarget:
      type: object
      required: [connectionName]
      properties:
        connectionName: { type: string }
        prefix: { type: string }
    KafkaRejectTarget:
      allOf:
        - { type: object, required: [type], properties: { type: { const: kafka } } }
        - $ref: "#/components/schemas/TopicTarget"
    MqttRejectTarget:
      allOf:
        - { type: object, required: [type], properties: { type: { const: mqtt } } }
        - $ref: "#/components/schemas/TopicTarget"
    DirectoryRejectTarget:
      allOf:
        - { type: object, required: [type], properties: { type: { const: directory } } }
        - $ref: "#/components/schemas/FolderTarget"
    S3RejectTarget:
      allOf:
        - { type: object, required: [type], properties: { type: { const: s3 } } }
        - $ref: "#/components/schemas/FolderTarget"
    TableRejectTarget:
      type: object
      required: [type, tableName]
      properties:
        type: { const: table }
        tableName: { $ref: "#/components/schemas/Name" }
        errorFields:
          type: object
          description: Names for the columns that describe a record's errors.
          properties:
            count: { $ref: "#/components/schemas/ColumnName" }
            descriptions: { $ref: "#/components/schemas/ColumnName" }
            fields: { $ref: "#/components/schemas/ColumnName" }
            codes: { $ref: "#/components/schemas/ColumnName" }

    # A job's life

    ExecutionStatus:
      type: string
      description: "`idle` is a stream with nothing to read."
      enum: [pending, running, idle, suspended, completed, canceled, failed]
    DesiredExecutionStatus:
      type: string
      description: Only a stream can be suspended. `running` also restarts a failed job. It has no effect in a spec.
      enum: [running, suspended, canceled]
    Phase: { type: string, enum: [queued, loading, committing, blocked, stopping] }
    HealthStatus: { type: string, enum: [ok, warn, error] }
    Health:
      type: object
      required: [status]
      properties:
        status: { $ref: "#/components/schemas/HealthStatus" }
        code:
          type: string
          enum:
            - invalid_rows_found
            - no_rows_found
            - lost_connection_to_source
            - unable_to_proceed
            - cannot_parse_source
            - null_timestamp
            - no_rows_ingested
            - could_not_connect_to_source
            - canceled
            - internal_error
            - error_limit_exceeded
            - file_error
            - offset_out_of_range
        message: { type: string }
    Job:
      description: A job's state, beside the properties of its spec.
      allOf:
        - type: object
          required:
            - id
            - type
            - spec
            - executionStatus
            - desiredExecutionStatus
            - health
            - totals
            - overallProgress
            - createdBy
            - createdTimestamp
            - lastUpdatedTimestamp
          properties:
            id: { type: string }
            type: { $ref: "#/components/schemas/JobType" }
            spec: { $ref: "#/components/schemas/JobSpec" }
            resolvedSpec: { $ref: "#/components/schemas/JobSpec" }
            executionStatus: { $ref: "#/components/schemas/ExecutionStatus" }
            phase: { $ref: "#/components/schemas/Phase" }
            statusMessage: { type: string }
            health: { $ref: "#/components/schemas/Health" }
            totals: { $ref: "#/components/schemas/Totals" }
            overallProgress: { type: number, minimum: 0, maximum: 1 }
            createdBy: { $ref: "#/components/schemas/KeyIdentity" }
            createdTimestamp: { $ref: "#/components/schemas/Timestamp" }
            startedTimestamp: { $ref: "#/components/schemas/Timestamp" }
            completedTimestamp: { $ref: "#/components/schemas/Timestamp" }
            lastUpdatedTimestamp: { $ref: "#/components/schemas/Timestamp" }
            replayOf: { type: string, description: The job whose rejects this one loads. }
            target: { $ref: "#/components/schemas/JobTarget" }
            source: { $ref: "#/components/schemas/Source" }
            query: { type: string, description: "A SQL job's statement, or a batch job written as SQL." }
            parameters: { type: array, items: { $ref: "#/components/schemas/SqlParameter" } }
            interval: { $ref: "#/components/schemas/Interval" }
            desiredExecutionStatus: { $ref: "#/components/schemas/DesiredExecutionStatus" }
        - $ref: "#/components/schemas/TransformSettings"
        - $ref: "#/components/schemas/BatchSettings"
        - $ref: "#/components/schemas/StreamSettings"
        - $ref: "#/components/schemas/LoadSettings"
        - $ref: "#/components/schemas/DeleteSettings"
        - $ref: "#/components/schemas/JobSpecBase"
    JobList:
      allOf:
        - type: object
          required: [values]
          properties:
            values: { type: array, items: { $ref: "#/components/schemas/Job" } }
        - $ref: "#/components/schemas/Page"
    JobUpdate:
      x-first-if-present: id
      oneOf:
        - $ref: "#/components/schemas/EditedJob"
        - $ref: "#/components/schemas/SpecOrStatus"
    EditedJob:
      type: object
      description: A job as it was read, with changes. Its spec can be edited in `spec`, or beside it.
      required: [id]
      additionalProperties: true
      properties:
        id: { type: string }
        type: { $ref: "#/components/schemas/JobType" }
        desiredExecutionStatus: { $ref: "#/components/schemas/DesiredExecutionStatus" }
        parameters: { type: array, items: { $ref: "#/components/schemas/SqlParameter" } }
        spec:
          type: object
          additionalProperties: true
          properties:
            parameters: { type: array, items: { $ref: "#/components/schemas/SqlParameter" } }
    SpecOrStatus:
      x-first-if-present: type
      oneOf:
        - $ref: "#/components/schemas/JobSpec"
        - $ref: "#/components/schemas/StatusChange"
    StatusChange:
      type: object
      required: [desiredExecutionStatus]
      properties:
        desiredExecutionStatus: { $ref: "#/components/schemas/DesiredExecutionStatus" }
        maxParseExceptions:
          type: [integer, "null"]
          minimum: 0
          description: A new limit for a suspended or failed job that is set running. Null lifts the limit.
    JobStatus:
      type: object
      required: [executionStatus]
      properties:
        executionStatus: { $ref: "#/components/schemas/ExecutionStatus" }
    Progress:
      type: object
      required: [overallProgress]
      properties:
        overallProgress: { type: number, minimum: 0, maximum: 1 }
    LogEntry:
      type: object
      required: [timestamp, healthStatus, code, message]
      properties:
        timestamp: { $ref: "#/components/schemas/Timestamp" }
        healthStatus: { $ref: "#/components/schemas/HealthStatus" }
        code: { type: string }
        message: { type: string }
    Logs:
      type: object
      required: [logs, nextCursor]
      properties:
        logs: { type: array, items: { $ref: "#/components/schemas/LogEntry" } }
        nextCursor: { type: string, description: Pass it as `cursor` to get only later entries. }
    Totals:
      type: object
      required:
        - numRowsRead
        - numRowsProcessed
        - numRowsProcessedWithWarning
        - numRowsSkippedByError
        - numRowsSkippedByFilter
        - numRowsPersisted
        - numBytesProcessed
      properties:
        numRowsRead: { type: integer, description: Records in the source. Equals the sum of the next four. }
        numRowsProcessed: { type: integer, description: Accepted cleanly. }
        numRowsProcessedWithWarning: { type: integer, description: Accepted with a bad value set to null. }
        numRowsSkippedByError: { type: integer, description: Rejected. }
        numRowsSkippedByFilter: { type: integer, description: Left out on purpose. }
        numRowsPersisted:
          type: integer
          description: "Rows in the table: fewer after a rollup, and 0 for a failed batch job."
        numBytesProcessed: { type: integer, description: Uncompressed. }
    FilteredBy:
      type: object
      description: Why records were left out.
      properties:
        filterExpression: { $ref: "#/components/schemas/Count" }
        interval: { $ref: "#/components/schemas/Count" }
        rejectionPeriod: { $ref: "#/components/schemas/Count" }
        tombstone: { $ref: "#/components/schemas/Count" }
    Metrics:
      type: object
      required: [totals]
      properties:
        totals: { $ref: "#/components/schemas/Totals" }
        filteredBy: { $ref: "#/components/schemas/FilteredBy" }
        rates:
          type: object
          required: [recordsPerSecond, history]
          properties:
            recordsPerSecond: { type: number }
            history:
              type: array
              description: Recent rates, oldest first.
              items:
                type: object
                required: [timestamp, recordsPerSecond]
                properties:
                  timestamp: { $ref: "#/components/schemas/Timestamp" }
                  recordsPerSecond: { type: number }
        partitions:
          type: array
          description: Where a stream stands.
          items: { $ref: "#/components/schemas/PartitionPosition" }
    PartitionPosition:
      type: object
      required: [partition, offset, lag]
      properties:
        topic: { type: string }
        partition: { type: integer }
        offset: { type: integer, format: int64, description: The next offset to read. }
        lag: { type: integer, format: int64 }
    JobFile:
      type: object
      required: [name, status, totals]
      properties:
        name: { type: string }
        status: { type: string, enum: [pending, loading, loaded, loaded_with_errors, partial, skipped, failed] }
        statusMessage: { type: string }
        totals: { $ref: "#/components/schemas/Totals" }
    JobFileList:
      allOf:
        - type: object
          required: [values]
          properties:
            values: { type: array, items: { $ref: "#/components/schemas/JobFile" } }
        - $ref: "#/components/schemas/Page"
    Preview:
      type: object
      required: [resolvedSpec, rows, rejects, totals]
      properties:
        resolvedSpec: { $ref: "#/components/schemas/JobSpec" }
        records: { type: array, description: The first records as the source holds them., items: { type: string } }
        columns:
          type: array
          description: The columns of `rows`.
          items: { $ref: "#/components/schemas/Column" }
        rows: { type: array, items: { type: object, additionalProperties: true } }
        rejects: { type: array, items: { $ref: "#/components/schemas/Reject" } }
        totals: { $ref: "#/components/schemas/Totals" }
        filteredBy: { $ref: "#/components/schemas/FilteredBy" }
        logs:
          type: array
          description: What the job would warn of.
          items: { $ref: "#/components/schemas/LogEntry" }

    # Rejects

    RejectState:
      type: string
      description: >-
        A `warning` was loaded with a null and is never replayed. A `superseded` record was read again after a restart
        or reset, or its job was undone.
      enum: [open, resolved, dismissed, warning, superseded]
    RejectCode:
      type: string
      enum:
        - MalformedRecord
        - WrongFieldCount
        - InvalidEncoding
        - RecordTooLarge
        - UnknownSchema
        - InvalidValue
        - OutOfRange
        - ExpressionFailed
        - CheckFailed
        - NullNotAllowed
        - InsertTimeNull
    RejectError:
      type: object
      required: [stage, code, message]
      properties:
        stage: { $ref: "#/components/schemas/Stage" }
        code: { $ref: "#/components/schemas/RejectCode" }
        columnName: { type: string }
        fieldName: { type: string }
        fieldIndex: { type: integer, description: Counts from 0. }
        value: { type: string }
        message: { type: string }
    Reject:
      type: object
      required: [id, state, createdTimestamp, sourceName, raw, rawEncoding, errors]
      properties:
        id: { type: string }
        state: { $ref: "#/components/schemas/RejectState" }
        resolvedByJobId: { type: string }
        createdTimestamp: { $ref: "#/components/schemas/Timestamp" }
        sourceName: { type: string }
        recordNumber: { type: integer, description: Counts from 1. }
        lineNumber: { type: integer, description: Counts from 1. }
        byteOffset: { type: integer, description: "Counts from 0, in the decompressed file." }
        partition: { type: integer }
        offset: { type: integer, format: int64 }
        raw:
          type: string
          description: "The record without its line end; for binary files and tables, as JSON."
        rawEncoding: { type: string, enum: [utf8, base64] }
        stageRecord: { type: object, additionalProperties: true, description: The record as the failing stage saw it. }
        errors: { type: array, items: { $ref: "#/components/schemas/RejectError" } }
    RejectList:
      type: object
      required: [values]
      properties:
        values: { type: array, items: { $ref: "#/components/schemas/Reject" } }
        nextCursor: { type: string, description: Absent on the last page. }
    RejectCause:
      type: object
      required: [stage, code, count, openCount, example]
      properties:
        stage: { $ref: "#/components/schemas/Stage" }
        code: { $ref: "#/components/schemas/RejectCode" }
        columnName: { type: string }
        count: { $ref: "#/components/schemas/Count" }
        openCount: { $ref: "#/components/schemas/Count" }
        example: { $ref: "#/components/schemas/Reject" }
    RejectSummary:
      type: object
      required: [values]
      properties:
        values: { type: array, items: { $ref: "#/components/schemas/RejectCause" } }
    RejectSelection:
      type: object
      description: The open rejects that meet every condition given.
      properties:
        code: { $ref: "#/components/schemas/RejectCode" }
        columnName: { type: string }
        ids: { type: array, items: { type: string } }
    DismissRequest:
      type: object
      required: [select]
      properties:
        select: { $ref: "#/components/schemas/RejectSelection" }
    Dismissal:
      type: object
      required: [dismissed]
      properties:
        dismissed: { $ref: "#/components/schemas/Count" }
    ReplayRequest:
      type: object
      description: Changes to the job's current spec. Mappings and input fields merge into it by name.
      properties:
        mappings: { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/Mapping" } }
        inputSchema: { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/InputField" } }
        formatSettings: { $ref: "#/components/schemas/FormatSettings" }
        filterExpression: { type: string }
        checks: { type: array, maxItems: 2000, items: { $ref: "#/components/schemas/Check" } }
        select: { $ref: "#/components/schemas/RejectSelection" }
        corrections:
          type: object
          description: For a reject's id, the text of one record to load in its place.
          additionalProperties: { type: string }
        force:
          type: boolean
          description: Replay even though a later replace or delete removed some of the job's data.

    # Events and queries

    PushReceipt:
      type: object
      required: [accepted]
      properties:
        accepted: { type: integer, description: How many records were taken. }
    SqlParameter:
      type: object
      description: The value of one `?`. A number with more digits than a double holds is read as its exact text.
      required: [type]
      properties:
        type:
          type: string
          description: "A SQL type, such as `VARCHAR`, `BIGINT`, `DOUBLE`, `BOOLEAN`, `TIMESTAMP` or `ARRAY`."
        value:
          type: [string, number, boolean, array, "null"]
          items: { type: [string, number, boolean, "null"] }
    QueryRequest:
      type: object
      required: [query]
      x-unsupported: [typesHeader, sqlTypesHeader]
      properties:
        query: { type: string, minLength: 1 }
        parameters: { type: array, items: { $ref: "#/components/schemas/SqlParameter" } }
        resultFormat: { type: string, enum: [object, array, objectLines, arrayLines, csv], default: object }
        header: { type: boolean, default: false, description: Lead with the columns' names. }
        context: { type: object, additionalProperties: true, description: "Accepted, and has no effect." }
    QueryResult:
      type: array
      items:
        oneOf:
          - { type: object, additionalProperties: true }
          - { type: array, items: {} }
