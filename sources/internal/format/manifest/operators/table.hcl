# The custom resources that make pods. To add a kind, add an operator block here and a case to testdata.
#
# An operator block has:
#   group, kinds  what it describes, in any version of the API
#   evidence      where the operator's source says so
#   parameters    how the operator's own placeholders start, such as "{{"
#   pods { }      one block for each sort of pod
#
# These attributes describe the pods. One that a pods block lacks is taken from the operator block.
#   each            a list; the block is read once for each "item" of it
#   when            false if there are no such pods
#   part            tells these pods from the others of the resource
#   at              the field where they are written
#   template        the pod template, with all that the operator adds
#   claims          claim templates, as in a StatefulSet
#   open_labels     true if whatever starts the pods can give them more labels
#   needs           {kind, name} of another resource that holds the containers
#   helpers         a list of {what, when}: other pods that come with these, and that are only listed as not checked.
#                   elsewhere is true if they run in the operator's namespace; opt_out names a field for their annotations
#   replicas        the number of pods; or least and most, for a range. Left out, it is not known
#   completes       true if the pods run to completion; finished, if they have
#   daemon          true if there is one on each node
#   keeps_finished  how to have finished pods deleted, unless they are
#   ttl_at          the field that takes the seconds until then
#   labels_at       the field that gives a label to these pods and to no others; annotations_at likewise
#   unsafe_edits    true if a new label there does more than replace the pods
#   unprivilege     for each container that the operator makes privileged, how to stop that
#
# Any other attribute is a name for an expression. Expressions can also use object (the resource), kind, name,
# namespace, generated (a text that the operator makes up) and the functions of functions.go. A field that is missing
# is null, and so is all below it. A null member of a map is left out.

operator "Argo Rollouts" {
  group    = "argoproj.io"
  kinds    = ["Rollout"]
  evidence = "argoproj/argo-rollouts 9f8d111d8: pkg/apis/rollouts/v1alpha1/types.go"

  pods {
    at   = object.spec.template
    when = at.spec != null

    # A pod has the labels of one role at a time.
    roles = [
      object.spec.strategy.canary.canaryMetadata, object.spec.strategy.canary.stableMetadata,
      object.spec.strategy.blueGreen.previewMetadata, object.spec.strategy.blueGreen.activeMetadata,
    ]
    role_labels    = { for key, value in merge([for role in roles : role.labels]...) : key => maybe(generated) }
    template       = merge({ metadata = { labels = merge({ rollouts-pod-template-hash = generated }, role_labels) } }, at)
    replicas       = first(object.spec.replicas, 1)
    labels_at      = at.metadata.labels
    annotations_at = at.metadata.annotations
  }
}

operator "KEDA" {
  group    = "keda.sh"
  kinds    = ["ScaledJob"]
  evidence = "kedacore/keda 8b4f083ca: pkg/scaling/executor/scale_jobs.go, apis/keda/v1alpha1/scaledjob_types.go"

  pods {
    spec = object.spec
    job  = spec.jobTargetRef
    at   = job.template
    job_labels = job.manualSelector ? null : {
      "job-name"       = "${name}-${generated}", "batch.kubernetes.io/job-name" = "${name}-${generated}"
      "controller-uid" = generated, "batch.kubernetes.io/controller-uid" = generated
    }
    template = merge(
      { metadata = { labels = job_labels } },
      at,
      { metadata = { labels = {
        "scaledjob.keda.sh/name"                   = name
        "batch.kubernetes.io/job-completion-index" = job.completionMode == "Indexed" ? generated : null
      } } },
    )
    most_jobs      = first(spec.maxReplicaCount, 100)
    least          = min(first(spec.minReplicaCount, 0), most_jobs) * first(job.parallelism, 1)
    most           = most_jobs * first(job.parallelism, 1)
    completes      = true
    is_deleted     = job.ttlSecondsAfterFinished != null || spec.successfulJobsHistoryLimit == 0 && spec.failedJobsHistoryLimit == 0
    keeps_finished = is_deleted ? null : "set ttlSecondsAfterFinished in jobTargetRef"
    ttl_at         = job.ttlSecondsAfterFinished
    labels_at      = at.metadata.labels
    annotations_at = at.metadata.annotations
  }
}

operator "Argo Workflows" {
  group      = "argoproj.io"
  kinds      = ["Workflow", "CronWorkflow", "WorkflowTemplate"]
  evidence   = "argoproj/argo-workflows f016ad89eb: workflow/controller/workflowpod.go, workflow/common/common.go"
  parameters = "{{"

  spec = kind == "CronWorkflow" ? object.spec.workflowSpec : object.spec
  workflow_metadata = merge({ labels = {
    "workflows.argoproj.io/workflow"              = kind == "Workflow" ? name : kind == "CronWorkflow" ? "${name}-${generated}" : generated
    "workflows.argoproj.io/completed"             = "false"
    "workflows.argoproj.io/on-exit"               = maybe("true")
    "workflows.argoproj.io/controller-instanceid" = maybe(generated)
  } }, spec.podMetadata)
  # The workflow that uses a WorkflowTemplate, and one that it is made from, has podMetadata of its own.
  open_labels = kind == "WorkflowTemplate" || spec.workflowTemplateRef != null
  replicas    = 1
  completes   = true
  finished    = contains(["Succeeded", "Failed", "Error"], object.status.phase)

  calls = concat([for t in spec.templates : concat(t.dag.tasks, t.steps...)]...)
  # A dag or steps template hands its constraints down to the steps that have none, in place of the workflow's.
  callers        = [for t in spec.templates : t if t.dag != null || t.steps != null]
  hands_selector = [for t in callers : t if t.nodeSelector]
  hands_affinity = [for t in callers : t if t.affinity.nodeAffinity]

  pods {
    each = concat(spec.templates, [for call in calls : call.inline if call.inline != null])
    at   = item
    step = merge(spec.templateDefaults, item)
    when = item.container != null || item.script != null || item.containerSet != null || item.resource != null || item.data != null
    part = item.name != null ? "template ${item.name}" : "step ${[for call in calls : call.name if same(call.inline, item)][0]}"

    main       = item.containerSet != null ? step.containerSet.containers : [merge(item.script != null ? step.script : step.container, { name = "main" })]
    wait       = item.resource == null && item.data == null ? [{ name = "wait" }] : []
    containers = concat(main, step.sidecars, wait)
    # A pod gets only the volumes that it mounts, and its own come before the workflow's.
    mounts      = concat(step.containerSet.volumeMounts, [for c in concat(containers, step.initContainers) : c.volumeMounts]...)
    mounted     = [for mount in mounts : mount.name]
    own_volumes = [for volume in step.volumes : volume.name]
    volumes     = concat(step.volumes, [for volume in spec.volumes : volume if !contains(own_volumes, volume.name)])
    handed      = unknown("a dag or steps template has node constraints, which apply to the steps that it calls")
    template = {
      metadata = merge(workflow_metadata, step.metadata)
      spec = merge({
        containers         = containers
        initContainers     = concat([{ name = "init" }], step.initContainers)
        volumes            = [for volume in volumes : volume if contains(mounted, volume.name)]
        hostNetwork        = spec.hostNetwork
        nodeSelector       = first(step.nodeSelector, hands_selector ? handed : spec.nodeSelector)
        affinity           = first(step.affinity, hands_affinity ? handed : spec.affinity)
        tolerations        = first(step.tolerations, spec.tolerations)
        priorityClassName  = first(step.priorityClassName, spec.podPriorityClassName)
        serviceAccountName = first(step.serviceAccountName, spec.serviceAccountName)
        resources          = first(step.podResources, spec.podResources)
      }, yaml(spec.podSpecPatch), yaml(first(item.podSpecPatch, spec.templateDefaults.podSpecPatch)))
    }
    claims         = [for claim in spec.volumeClaimTemplates : claim if contains(mounted, claim.metadata.name)]
    keeps_finished = spec.podGC != null || spec.ttlStrategy != null ? null : "set podGC or ttlStrategy in the workflow's spec"
    labels_at      = item.metadata.labels
    annotations_at = item.metadata.annotations
  }

  pods {
    references  = concat([spec.workflowTemplateRef], [for call in calls : call.templateRef])
    each        = [for reference in references : reference if reference != null && !(kind == "WorkflowTemplate" && reference.name == name)]
    at          = item
    needs       = { kind = item.clusterScope ? "ClusterWorkflowTemplate" : "WorkflowTemplate", name = item.name }
    part        = "templates of ${item.name}"
    open_labels = true
    template    = { metadata = workflow_metadata, spec = { hostNetwork = spec.hostNetwork } }
  }
}

operator "Spark" {
  group    = "sparkoperator.k8s.io"
  kinds    = ["SparkApplication", "ScheduledSparkApplication"]
  evidence = "kubeflow/spark-operator 38082f33: internal/controller/sparkapplication/submission.go, internal/webhook/sparkpod_defaulter.go, internal/scheduler/yunikorn/resourceusage/memory.go, api/v1beta2/defaults.go"

  is_scheduled = kind == "ScheduledSparkApplication"
  spec         = is_scheduled ? object.spec.template : object.spec
  conf         = spec.sparkConf
  # These are the settings for the role, as "memory" is of spark.driver.memory.
  role_conf       = prefixed(conf, "spark.${part}.")
  kubernetes_conf = prefixed(conf, "spark.kubernetes.${part}.")

  mib         = 1048576
  heap        = bytes(first(at.memory, role_conf.memory, "1g"), mib)
  factor      = first(role_conf.memoryOverheadFactor, spec.memoryOverheadFactor, conf["spark.kubernetes.memoryOverheadFactor"], contains(["Python", "R"], spec.type) ? 0.4 : 0.1)
  overhead    = first(bytes(first(at.memoryOverhead, role_conf.memoryOverhead), mib), max(floor(heap / mib * factor), 384) * mib)
  main_name   = "spark-kubernetes-${part}"
  mounted     = [for mount in at.volumeMounts : mount.name]
  host_paths  = suffixed(prefixed(kubernetes_conf, "volumes.hostPath."), ".options.path")
  claim_conf  = prefixed(kubernetes_conf, "volumes.persistentVolumeClaim.")
  claim_names = suffixed(claim_conf, ".options.claimName")
  from_file   = at.template == null && kubernetes_conf.podTemplateFile != null
  template = merge(
    from_file ? unknown("sparkConf names a pod template file, which is not read") : at.template,
    {
      metadata = {
        labels = merge(
          prefixed(kubernetes_conf, "label."),
          {
            "sparkoperator.k8s.io/app-name"                   = is_scheduled ? "${name}-${generated}" : name
            "sparkoperator.k8s.io/scheduled-app-name"         = is_scheduled ? name : null
            "sparkoperator.k8s.io/launched-by-spark-operator" = "true"
            "sparkoperator.k8s.io/mutated-by-spark-operator"  = at.template == null ? "true" : maybe("true")
            "sparkoperator.k8s.io/submission-id"              = generated
          },
          { for key, value in object.metadata.labels : key => value if !startswith(key, "kueue.x-k8s.io/") },
          at.labels,
          { spark-role = part, spark-app-selector = generated, spark-app-name = maybe(generated), spark-version = maybe(generated) },
          own_labels,
        )
        annotations = merge(prefixed(kubernetes_conf, "annotation."), at.annotations)
      }
      spec = {
        containers = concat([{
          name            = main_name
          securityContext = at.securityContext
          resources = {
            requests = { cpu = first(at.coreRequest, kubernetes_conf["request.cores"], at.cores, role_conf.cores, 1), memory = heap + overhead + off_heap }
            limits   = merge({ cpu = at.coreLimit }, at.gpu.name ? { (at.gpu.name) = at.gpu.quantity } : null)
          }
        }], at.sidecars)
        initContainers = at.initContainers
        volumes = concat(
          [for volume in spec.volumes : volume if contains(mounted, volume.name)],
          [for volume, path in host_paths : from(path, { name = volume, hostPath = { path = path } })],
          [for volume, claim in claim_names : from(claim, { name = volume, persistentVolumeClaim = { claimName = claim } }) if claim != "OnDemand"],
        )
        hostNetwork        = at.hostNetwork
        nodeSelector       = merge(prefixed(conf, "spark.kubernetes.node.selector."), spec.nodeSelector, prefixed(kubernetes_conf, "node.selector."), at.nodeSelector)
        affinity           = at.affinity
        tolerations        = at.tolerations
        priorityClassName  = at.priorityClassName
        serviceAccountName = first(at.serviceAccount, spec.driver.serviceAccount)
      }
    },
  )
  claims = [for volume, claim in claim_names : from(claim, {
    metadata = { name = volume }
    spec     = { storageClassName = claim_conf["${volume}.options.storageClass"] }
  }) if claim == "OnDemand"]
  completes      = true
  finished       = contains(["COMPLETED", "FAILED"], object.status.applicationState.state)
  labels_at      = at.labels
  annotations_at = at.annotations

  pods {
    part           = "driver"
    at             = spec.driver
    own_labels     = {}
    off_heap       = 0
    replicas       = 1
    keeps_finished = spec.timeToLiveSeconds != null ? null : "set timeToLiveSeconds in the application's spec"
    ttl_at         = spec.timeToLiveSeconds
  }

  pods {
    part       = "executor"
    at         = spec.executor
    own_labels = { spark-exec-id = generated, spark-exec-resourceprofile-id = maybe(generated) }
    python     = spec.type == "Python" ? bytes(role_conf["pyspark.memory"], mib) : null
    native     = conf["spark.memory.offHeap.enabled"] == "true" ? bytes(conf["spark.memory.offHeap.size"], 1) : null
    off_heap   = first(python, 0) + first(native, 0)
    is_dynamic = spec.dynamicAllocation.enabled || conf["spark.dynamicAllocation.enabled"] == "true"
    replicas   = first(at.instances, role_conf.instances, is_dynamic ? null : 1)
    least      = is_dynamic ? first(spec.dynamicAllocation.minExecutors, conf["spark.dynamicAllocation.minExecutors"], 0) : null
    most       = first(spec.dynamicAllocation.maxExecutors, conf["spark.dynamicAllocation.maxExecutors"])
  }
}

operator "Flink" {
  group    = "flink.apache.org"
  kinds    = ["FlinkDeployment"]
  evidence = "apache/flink-kubernetes-operator 6e9caeb4: FlinkConfigBuilder.java, StandaloneKubernetesUtils.java, ResourceConfigUtils.java"

  spec = object.spec
  # The keys of the configuration can be dotted or nested.
  conf    = dotted(spec.flinkConfiguration)
  own     = prefixed(conf, "kubernetes.${part}.")
  written = conf["kubernetes.operator.pod-template.merge-arrays-by-name"] == "true" ? merge(spec.podTemplate, at.podTemplate) : merge_by_position(spec.podTemplate, at.podTemplate)
  in_file = written ? null : conf["kubernetes.pod-template-file"] || prefixed(conf, "kubernetes.pod-template-file.")
  cpu     = first(at.resources.requests.cpu, at.resources.limits.cpu, at.resource.cpu, own["cpu.amount"], own.cpu, default_cpu)
  memory = first(
    # The operator reads "2048m" as 2 GiB, even in resources.
    bytes(first(at.resources.requests.memory, at.resources.limits.memory, at.resource.memory, conf["${part}.memory.process.size"]), 1),
    unknown("Flink works out the memory of the pod from its configuration"),
  )
  template = merge(
    in_file ? unknown("flinkConfiguration names a pod template file, which is not read") : written,
    {
      metadata = {
        labels = merge(pairs(own.labels), {
          app       = name
          component = part
          type      = spec.mode == "standalone" ? "flink-standalone-kubernetes" : "flink-native-kubernetes"
          # Only the task managers of native mode are not the pods of a Deployment.
          pod-template-hash = part == "jobmanager" || spec.mode == "standalone" ? generated : null
        })
        annotations = pairs(own.annotations)
      }
      spec = {
        serviceAccountName = spec.serviceAccount
        hostNetwork        = conf["kubernetes.hostnetwork.enabled"] == "true" ? from(conf["kubernetes.hostnetwork.enabled"], true) : null
        nodeSelector       = pairs(own["node-selector"])
        containers = [{
          name      = "flink-main-container"
          resources = merge(at.resources, {
            requests = { cpu = cpu, memory = memory, ephemeral-storage = at.resource.ephemeralStorage }
            limits   = { memory = bytes(at.resources.limits.memory, 1) }
          })
        }]
      }
    },
  )
  labels_at      = at.podTemplate.metadata.labels
  annotations_at = at.podTemplate.metadata.annotations

  pods {
    part        = "jobmanager"
    at          = spec.jobManager
    default_cpu = 1
    replicas    = spec.job.state == "suspended" ? 0 : first(at.replicas, 1)
  }

  pods {
    part        = "taskmanager"
    at          = spec.taskManager
    slots       = first(conf["taskmanager.numberOfTaskSlots"], 1)
    default_cpu = slots
    is_scaled   = conf["job.autoscaler.enabled"] == "true" || conf["kubernetes.operator.job.autoscaler.enabled"] == "true"
    for_job     = spec.job.parallelism ? floor((spec.job.parallelism + slots - 1) / slots) : null
    replicas    = spec.job.state == "suspended" ? 0 : is_scaled ? null : first(at.replicas, for_job)
  }
}

operator "KubeRay" {
  group    = "ray.io"
  kinds    = ["RayCluster", "RayJob", "RayService"]
  evidence = "ray-project/kuberay feeaf72fa: ray-operator/controllers/ray/common/pod.go and job.go, utils/util.go"

  spec         = kind == "RayJob" ? object.spec.rayClusterSpec : kind == "RayService" ? object.spec.rayClusterConfig : object.spec
  cluster_name = kind == "RayCluster" ? name : "${name}-${generated}"
  template = merge(
    { metadata = { labels = {
      "ray.io/is-ray-node"           = "yes"
      "ray.io/identifier"            = "${cluster_name}-${node_type}"
      "app.kubernetes.io/name"       = "kuberay"
      "app.kubernetes.io/created-by" = "kuberay-operator"
      "ray.io/serve"                 = kind == "RayService" ? generated : null
    } } },
    at.template,
    { metadata = { labels = merge(at.labels, { "ray.io/cluster" = cluster_name, "ray.io/node-type" = node_type, "ray.io/group" = group_name }) } },
    at.template.spec.containers ? added : null,
  )
  completes      = kind == "RayJob" && object.spec.shutdownAfterJobFinishes
  labels_at      = at.template.metadata.labels
  annotations_at = at.template.metadata.annotations

  pods {
    part       = "head"
    at         = spec.headGroupSpec
    when       = spec != null
    node_type  = "head"
    group_name = "headgroup"
    added = spec.enableInTreeAutoscaling ? { spec = {
      serviceAccountName = first(at.template.spec.serviceAccountName, cluster_name)
      containers = [{
        name            = "autoscaler"
        resources       = first(spec.autoscalerOptions.resources, { requests = { cpu = "500m", memory = "512Mi" } })
        securityContext = spec.autoscalerOptions.securityContext
      }]
    } } : null
    replicas       = spec.suspend ? 0 : 1
    keeps_finished = kind == "RayJob" && !completes && object.spec.deletionStrategy == null ? "set shutdownAfterJobFinishes: true" : null
  }

  pods {
    each       = spec.workerGroupSpecs
    at         = item
    part       = "workers ${item.groupName}"
    node_type  = "worker"
    group_name = item.groupName
    added = {
      metadata = { labels = {
        "ray.io/worker-group-replica-index" = maybe(generated)
        "ray.io/worker-group-replica-name"  = maybe(generated)
        "ray.io/replica-host-index"         = maybe(generated)
      } }
      spec = { initContainers = [{ name = "wait-gcs-ready", resources = { requests = { cpu = "200m", memory = "256Mi" } } }] }
    }
    hosts    = spec.suspend || item.suspend ? 0 : first(item.numOfHosts, 1)
    wanted   = max(first(item.replicas, 0), first(item.minReplicas, 0))
    replicas = min(wanted, first(item.maxReplicas, wanted)) * hosts
    least    = spec.enableInTreeAutoscaling ? first(item.minReplicas, 0) * hosts : null
    most     = item.maxReplicas != null ? item.maxReplicas * hosts : null
  }

  pods {
    part = "submitter"
    at   = object.spec.submitterPodTemplate
    when = kind == "RayJob" && first(object.spec.submissionMode, "K8sJobMode") == "K8sJobMode"
    template = merge(
      { metadata = { labels = {
        "job-name"       = name, "batch.kubernetes.io/job-name" = name
        "controller-uid" = generated, "batch.kubernetes.io/controller-uid" = generated
      } } },
      first(at, { spec = { containers = [{ name = "ray-job-submitter", resources = { requests = { cpu = "500m", memory = "200Mi" } } }] } }),
    )
    replicas  = 1
    completes = true
    # A template with only a label would take the place of the default container.
    labels_at      = at != null ? at.metadata.labels : null
    annotations_at = at != null ? at.metadata.annotations : null
  }
}

operator "Tekton" {
  group      = "tekton.dev"
  kinds      = ["Task", "TaskRun", "Pipeline", "PipelineRun"]
  evidence   = "tektoncd/pipeline 3ee1745ae: pkg/pod/pod.go, pkg/reconciler/pipelinerun/pipelinerun.go, pkg/internal/computeresources/tasklevel/tasklevel.go, docs/labels.md"
  parameters = "$("

  # Each pods block gives the task, the run's settings for it, and the workspaces that it is bound to.
  # v1beta1 has "resources" for "computeResources", and other names in a PipelineRun.
  task_steps = [for i, step in task.steps : merge(task.stepTemplate, step, {
    name = "step-${first(step.name, "unnamed-${i}")}"
    resources = run.computeResources ? null : merge(
      task.stepTemplate.computeResources, step.computeResources,
      [for s in concat(run.stepSpecs, run.stepOverrides) : first(s.computeResources, s.resources) if s.name == step.name]...
    )
  })]
  # What a run asks for as a whole is shared out among the steps, in place of their own requests.
  steps = run.computeResources ? [for i, step in task_steps : merge(without(step, "resources"), { resources = i == 0 ? run.computeResources : null })] : task_steps
  sidecars = [for i, sidecar in task.sidecars : merge(sidecar, {
    name = "sidecar-${first(sidecar.name, "unnamed-${i}")}"
    resources = merge(
      sidecar.computeResources,
      [for s in concat(run.sidecarSpecs, run.sidecarOverrides) : first(s.computeResources, s.resources) if s.name == sidecar.name]...
    )
  })]
  template = {
    metadata = merge(
      { labels = { "app.kubernetes.io/managed-by" = "tekton-pipelines" } },
      metadata,
      { labels = { "tekton.dev/taskRun" = kind == "TaskRun" ? name : generated, "tekton.dev/taskRunUID" = generated } },
    )
    spec = merge(pod_template, {
      containers         = concat(steps, sidecars)
      serviceAccountName = account
      volumes            = concat(task.volumes, pod_template.volumes, [for w in workspaces : w if w.persistentVolumeClaim != null || w.csi != null])
    })
  }
  own_metadata = { labels = object.metadata.labels, annotations = object.metadata.annotations }
  claims       = [for w in workspaces : merge(w.volumeClaimTemplate, { metadata = { name = w.name } }) if w.volumeClaimTemplate != null]
  # Labels come from the run, the pipeline and the task, and so from other resources.
  open_labels = kind == "Task" || kind == "Pipeline" || task == null
  replicas    = 1
  completes   = true
  finished    = object.status.completionTime != null

  # A run with a claim among its workspaces has a pod that draws its tasks to one node.
  shared_claims = [for w in object.spec.workspaces : w if w.persistentVolumeClaim != null || w.volumeClaimTemplate != null]
  helpers       = [{ what = "affinity assistant pods", when = kind == "PipelineRun" && !finished && shared_claims[0] != null }]

  pipeline        = kind == "Pipeline" ? object.spec : object.spec.pipelineSpec
  pipeline_pod    = first(object.spec.taskRunTemplate.podTemplate, object.spec.podTemplate)
  pipeline_labels = {
    "tekton.dev/pipeline"       = kind == "Pipeline" ? name : first(object.spec.pipelineRef.name, generated)
    "tekton.dev/pipelineRun"    = kind == "Pipeline" ? generated : name
    "tekton.dev/pipelineRunUID" = generated
    "tekton.dev/memberOf"       = generated
  }

  pods {
    when           = kind == "Task" || kind == "TaskRun"
    at             = object.spec
    task           = kind == "Task" ? at : at.taskSpec
    run            = kind == "Task" ? null : at
    needs          = run.taskRef != null ? { kind = run.taskRef.kind == "ClusterTask" ? "ClusterTask" : "Task", name = run.taskRef.name } : null
    metadata       = merge(own_metadata, { labels = { "tekton.dev/task" = kind == "Task" ? name : run.taskRef.name } })
    pod_template   = run.podTemplate
    account        = run.serviceAccountName
    workspaces     = run.workspaces
    labels_at      = object.metadata.labels
    annotations_at = object.metadata.annotations
  }

  pods {
    each = concat(pipeline.tasks, pipeline.finally)
    # A custom task has an apiVersion, and is run by another controller.
    when  = item.taskRef.apiVersion == null && item.taskSpec.apiVersion == null
    at    = item
    part  = "task ${item.name}"
    task  = item.taskSpec
    run   = [for s in object.spec.taskRunSpecs : s if s.pipelineTaskName == item.name][0]
    needs = task != null ? null : {
      kind = item.taskRef == null ? "Pipeline" : item.taskRef.kind == "ClusterTask" ? "ClusterTask" : "Task"
      name = first(item.taskRef.name, item.pipelineRef.name)
    }
    metadata = merge(
      task.metadata, own_metadata,
      { labels = merge(pipeline_labels, { "tekton.dev/pipelineTask" = item.name, "tekton.dev/task" = item.taskRef.name }) },
      run.metadata,
    )
    pod_template   = merge(pipeline_pod, run.podTemplate, run.taskPodTemplate)
    account        = first(run.serviceAccountName, run.taskServiceAccountName, object.spec.taskRunTemplate.serviceAccountName, object.spec.serviceAccountName)
    bound          = [for w in item.workspaces : first(w.workspace, w.name)]
    workspaces     = [for w in object.spec.workspaces : w if contains(bound, w.name)]
    labels_at      = task != null ? item.taskSpec.metadata.labels : null
    annotations_at = task != null ? item.taskSpec.metadata.annotations : null
    unsafe_edits   = kind == "PipelineRun" # its spec cannot be changed once it has started
  }

  pods {
    when           = kind == "PipelineRun" && at != null
    at             = object.spec.pipelineRef
    task           = null
    run            = null
    needs          = { kind = "Pipeline", name = at.name }
    metadata       = merge(own_metadata, { labels = merge(pipeline_labels, { "tekton.dev/pipelineTask" = generated }) })
    pod_template   = pipeline_pod
    account        = first(object.spec.taskRunTemplate.serviceAccountName, object.spec.serviceAccountName)
    workspaces     = object.spec.workspaces
    labels_at      = object.metadata.labels
    annotations_at = object.metadata.annotations
  }
}

operator "GitHub runner scale sets" {
  group    = "actions.github.com"
  kinds    = ["AutoscalingRunnerSet"]
  evidence = "actions/actions-runner-controller 2ee6b3b8: controllers/actions.github.com/resourcebuilder.go and constants.go"

  pods {
    at = object.spec.template
    labels = merge(object.spec.ephemeralRunnerMetadata.labels, object.spec.ephemeralRunnerSetMetadata.labels, object.metadata.labels, {
      "app.kubernetes.io/part-of"              = "gha-runner-scale-set"
      "app.kubernetes.io/component"            = "runner"
      "app.kubernetes.io/version"              = first(object.metadata.labels["app.kubernetes.io/version"], generated)
      "actions.github.com/scale-set-name"      = name
      "actions.github.com/scale-set-namespace" = namespace
      "actions.github.com/enterprise"          = maybe(generated)
      "actions.github.com/organization"        = maybe(generated)
      "actions.github.com/repository"          = maybe(generated)
    })
    annotations = merge(object.spec.ephemeralRunnerMetadata.annotations, object.spec.ephemeralRunnerSetMetadata.annotations)
    template = merge(
      { metadata = { labels = labels, annotations = annotations } },
      at,
      { metadata = { labels = { actions-ephemeral-runner = "True", pod-template-hash = generated } } },
    )
    # The hooks of the kubernetes mode make a pod for each job.
    hooks = [for c in at.spec.containers : c if contains([for v in c.env : v.name], "ACTIONS_RUNNER_CONTAINER_HOOKS")]
    helpers = [
      { what = "job pods", when = hooks[0] != null },
      {
        what      = "listener pods", when = object.spec.listenerTemplate.metadata.annotations["eks.amazonaws.com/compute-type"] != "ec2"
        elsewhere = true, opt_out = "listenerTemplate"
      },
    ]
    least          = first(object.spec.minRunners, 0)
    most           = object.spec.maxRunners
    labels_at      = at.metadata.labels
    annotations_at = at.metadata.annotations
  }
}

operator "GitHub runners" {
  group    = "actions.summerwind.dev"
  kinds    = ["RunnerDeployment", "RunnerSet"]
  evidence = "actions/actions-runner-controller 2ee6b3b8: controllers/actions.summerwind.net/runner_controller.go, runnerdeployment_controller.go, runnerset_controller.go"

  pods {
    at     = object.spec.template
    spec   = at.spec
    config = kind == "RunnerSet" ? object.spec : spec

    has_docker     = config.containerMode != "kubernetes"
    in_runner      = has_docker && config.dockerdWithinRunnerContainer
    in_sidecar     = has_docker && !in_runner && config.dockerEnabled != false
    is_privileged  = spec.securityContext.seLinuxOptions == null
    written_runner = [for c in spec.containers : c if c.name == "runner"][0]
    written_docker = [for c in spec.containers : c if c.name == "docker"][0]
    others         = [for c in spec.containers : c if c.name != "runner" && c.name != "docker"]
    runner = merge({ name = "runner", resources = spec.resources }, written_runner, {
      securityContext = in_runner && is_privileged ? { privileged = from(config.dockerdWithinRunnerContainer, true) } : null
    })
    adds_privilege = in_sidecar && is_privileged && written_docker.securityContext == null
    docker = merge({ name = "docker", resources = spec.dockerdContainerResources }, written_docker, {
      securityContext = adds_privilege ? { privileged = from(first(config.dockerEnabled, config), true) } : null
    })
    work    = config.workVolumeClaimTemplate
    helpers = [{ what = "job pods", when = !has_docker }]
    template = {
      metadata = merge(at.metadata, { labels = {
        "actions-runner"                                      = ""
        "actions-runner-controller/inject-registration-token" = "true"
        "runner-template-hash"                                = generated
        "runner-deployment-name"                              = kind == "RunnerDeployment" ? name : null
        "pod-template-hash"                                   = kind == "RunnerDeployment" ? generated : null
        "runnerset-name"                                      = kind == "RunnerSet" ? name : null
        "controller-revision-hash"                            = kind == "RunnerSet" ? generated : null
        "statefulset.kubernetes.io/pod-name"                  = kind == "RunnerSet" ? generated : null
      } })
      spec = merge(without(without(spec, "resources"), "containers"), {
        # With no template it is a patch, and the rest of the resource may turn Docker off.
        containers = at != null ? concat([runner], in_sidecar || has_docker && written_docker != null ? [docker] : [], others, spec.sidecarContainers) : null
      })
    }
    claims = concat(object.spec.volumeClaimTemplates, work != null ? [from(work, { metadata = { name = "work" }, spec = work })] : [])
    unprivilege = {
      docker = adds_privilege ? "set dockerEnabled: false, so that the controller adds no Docker sidecar" : null
      runner = in_runner ? "remove dockerdWithinRunnerContainer and set dockerEnabled: false" : null
    }
    replicas       = first(object.spec.replicas, 1)
    labels_at      = at.metadata.labels
    annotations_at = at.metadata.annotations
  }
}

operator "Knative Serving" {
  group    = "serving.knative.dev"
  kinds    = ["Service", "Configuration"]
  evidence = "knative/serving 98e5ef90aa: pkg/reconciler/revision/resources/meta.go and queue.go, pkg/reconciler/configuration/resources/revision.go, pkg/deployment/config.go"

  pods {
    at       = object.spec.template
    revision = first(at.metadata.name, "${name}-${generated}")
    proxy    = prefixed(at.metadata.annotations, "queue.sidecar.serving.knative.dev/")
    by_share = proxy.resource-percentage || proxy.resourcePercentage ? unknown("the queue proxy is sized as a share of the container") : null
    queue_proxy = {
      name      = "queue-proxy"
      resources = { requests = { cpu = first(proxy.cpu-resource-request, by_share, "25m"), memory = first(proxy.memory-resource-request, by_share) } }
    }
    containers = [for i, c in at.spec.containers : merge(c, { name = first(c.name, at.spec.containers[1] != null ? "user-container-${i}" : "user-container") })]
    template = {
      metadata = merge({ labels = { app = revision } }, at.metadata, { labels = {
        "serving.knative.dev/service"                 = kind == "Service" ? name : null
        "serving.knative.dev/serviceUID"              = kind == "Service" ? generated : null
        "serving.knative.dev/configuration"           = name
        "serving.knative.dev/configurationUID"        = generated
        "serving.knative.dev/configurationGeneration" = generated
        "serving.knative.dev/revision"                = revision
        "serving.knative.dev/revisionUID"             = generated
        "pod-template-hash"                           = generated
      } })
      spec = merge(without(at.spec, "containers"), { containers = containers ? concat(containers, [queue_proxy]) : null })
    }
    scale = prefixed(at.metadata.annotations, "autoscaling.knative.dev/")
    limit = first(scale.max-scale, scale.maxScale)
    least = first(scale.min-scale, scale.minScale, 0)
    most  = limit == "0" ? null : limit
    # A revision that has a name cannot be changed.
    unsafe_edits   = at.metadata.name != null
    labels_at      = at.metadata.labels
    annotations_at = at.metadata.annotations
  }
}

operator "Prometheus" {
  group    = "monitoring.coreos.com"
  kinds    = ["Prometheus", "PrometheusAgent", "Alertmanager", "ThanosRuler"]
  evidence = "prometheus-operator/prometheus-operator 6adcebc50: statefulset.go and operator.go in pkg/prometheus/server, pkg/prometheus/agent, pkg/alertmanager and pkg/thanos; cmd/operator/main.go"

  pods {
    at            = object.spec
    app           = { Prometheus = "prometheus", PrometheusAgent = "prometheus-agent", Alertmanager = "alertmanager", ThanosRuler = "thanos-ruler" }[kind]
    is_prometheus = kind == "Prometheus" || kind == "PrometheusAgent"
    daemon        = at.mode == "DaemonSet"
    main = {
      name      = is_prometheus ? "prometheus" : app
      resources = merge(kind == "Alertmanager" || kind == "ThanosRuler" ? { requests = { memory = "200Mi" } } : null, at.resources)
    }
    reloader = { name = "config-reloader", resources = { requests = { cpu = "10m", memory = "50Mi" } } }
    thanos   = at.thanos != null ? [{ name = "thanos-sidecar", resources = at.thanos.resources }] : []
    template = {
      metadata = merge({ labels = { "app.kubernetes.io/version" = generated } }, at.podMetadata, { labels = {
        "app.kubernetes.io/name"             = app
        "app.kubernetes.io/instance"         = name
        "app.kubernetes.io/managed-by"       = "prometheus-operator"
        "operator.prometheus.io/name"        = is_prometheus ? name : null
        "operator.prometheus.io/shard"       = !is_prometheus ? null : first(at.shards, 1) == 1 ? "0" : generated
        (app)                                = kind == "PrometheusAgent" ? null : name
        "controller-revision-hash"           = generated
        "statefulset.kubernetes.io/pod-name" = generated
        "apps.kubernetes.io/pod-index"       = generated
      } })
      spec = merge({ containers = concat([main, reloader], thanos) }, {
        containers                = at.containers
        initContainers            = at.initContainers
        volumes                   = concat(at.volumes, at.storage.emptyDir == null && at.storage.ephemeral != null ? [{ name = "${app}-${name}-db", ephemeral = at.storage.ephemeral }] : [])
        hostNetwork               = at.hostNetwork
        nodeSelector              = at.nodeSelector
        affinity                  = at.affinity
        tolerations               = at.tolerations
        topologySpreadConstraints = at.topologySpreadConstraints
        priorityClassName         = at.priorityClassName
        serviceAccountName        = at.serviceAccountName
      })
    }
    has_claim      = at.storage != null && at.storage.emptyDir == null && at.storage.ephemeral == null
    claims         = has_claim ? [merge(from(at.storage, { metadata = { name = "${app}-${name}-db" } }), at.storage.volumeClaimTemplate)] : []
    replicas       = max(first(at.replicas, 1), 0) * max(first(at.shards, 1), 1)
    labels_at      = at.podMetadata.labels
    annotations_at = at.podMetadata.annotations
  }
}

operator "OpenTelemetry" {
  group    = "opentelemetry.io"
  kinds    = ["OpenTelemetryCollector"]
  evidence = "open-telemetry/opentelemetry-operator be8944414: internal/manifests/manifestutils/labels.go and annotations.go, internal/manifests/collector, internal/manifests/targetallocator"

  spec = object.spec
  labels = merge({ "app.kubernetes.io/name" = "${name}-${component}" }, object.metadata.labels, {
    "app.kubernetes.io/component"  = "opentelemetry-${component}"
    "app.kubernetes.io/instance"   = "${namespace}.${name}"
    "app.kubernetes.io/managed-by" = "opentelemetry-operator"
    "app.kubernetes.io/part-of"    = "opentelemetry"
    "app.kubernetes.io/version"    = generated
  })
  placement = {
    nodeSelector              = at.nodeSelector
    affinity                  = at.affinity
    tolerations               = at.tolerations
    topologySpreadConstraints = at.topologySpreadConstraints
    serviceAccountName        = first(at.serviceAccount, "${name}-${component}")
  }
  # The target allocator shares the collector's labels and annotations, so they cannot be edited for only one.
  has_allocator = spec.targetAllocator.enabled

  pods {
    at        = spec
    when      = spec.mode != "sidecar"
    component = "collector"
    daemon    = spec.mode == "daemonset"
    ports = [for p in spec.ports : from(p, { containerPort = p.port, protocol = p.protocol, hostPort = p.hostPort })]
    controller_labels = spec.mode == "statefulset" ? {
      "controller-revision-hash" = generated, "statefulset.kubernetes.io/pod-name" = generated, "apps.kubernetes.io/pod-index" = generated
    } : { pod-template-hash = generated }
    template = {
      metadata = { labels = merge(labels, controller_labels), annotations = merge(object.metadata.annotations, spec.podAnnotations) }
      spec = merge(placement, {
        containers        = concat([{ name = "otc-container", resources = spec.resources, securityContext = spec.securityContext, ports = ports }], spec.additionalContainers)
        initContainers    = spec.initContainers
        volumes           = spec.volumes
        hostNetwork       = spec.hostNetwork
        hostPID           = spec.hostPID
        priorityClassName = spec.priorityClassName
      })
    }
    claims         = spec.mode == "statefulset" ? spec.volumeClaimTemplates : null
    replicas       = first(spec.replicas, 1)
    most           = first(spec.autoscaler.maxReplicas, spec.maxReplicas)
    least          = most != null ? first(spec.autoscaler.minReplicas, spec.minReplicas, replicas) : null
    labels_at      = has_allocator ? null : object.metadata.labels
    annotations_at = has_allocator ? null : spec.podAnnotations
  }

  pods {
    at        = spec.targetAllocator
    when      = has_allocator
    part      = "target allocator"
    component = "targetallocator"
    template = {
      metadata = { labels = merge(labels, { pod-template-hash = generated }), annotations = merge(spec.podAnnotations, object.metadata.annotations) }
      spec     = merge(placement, { containers = [{ name = "ta-container", resources = at.resources, securityContext = at.securityContext }] })
    }
    replicas = first(at.replicas, 1)
  }
}

operator "CloudNativePG" {
  group    = "postgresql.cnpg.io"
  kinds    = ["Cluster"]
  evidence = "cloudnative-pg/cloudnative-pg a95a534db: pkg/specs/pods.go, api/v1/cluster_funcs.go, pkg/reconciler/persistentvolumeclaim/build.go"

  pods {
    at = object.spec
    template = merge({
      metadata = merge(at.inheritedMetadata, { labels = {
        "cnpg.io/cluster"              = name
        "cnpg.io/instanceName"         = "${name}-${generated}"
        "cnpg.io/podRole"              = "instance"
        "app.kubernetes.io/name"       = "postgresql"
        "app.kubernetes.io/instance"   = name
        "app.kubernetes.io/version"    = generated
        "app.kubernetes.io/component"  = "database"
        "app.kubernetes.io/managed-by" = "cloudnative-pg"
      } })
      spec = {
        containers                = [{ name = "postgres", resources = at.resources, securityContext = at.securityContext }]
        nodeSelector              = at.affinity.nodeSelector
        affinity                  = { nodeAffinity = at.affinity.nodeAffinity }
        tolerations               = at.affinity.tolerations
        topologySpreadConstraints = at.topologySpreadConstraints
        priorityClassName         = at.priorityClassName
        serviceAccountName        = first(at.serviceAccountName, name)
      }
    }, object.metadata.annotations["cnpg.io/podPatch"] ? { spec = unknown("the annotation cnpg.io/podPatch changes the pods, and is not read") } : null)
    storages = merge({ pgdata = at.storage, pg-wal = at.walStorage }, { for t in at.tablespaces : "tbs-${t.name}" => t.storage })
    claims = [for volume, storage in storages : from(storage, {
      metadata = { name = volume }
      spec     = merge(storage.pvcTemplate, { storageClassName = storage.storageClass })
    })]
    replicas = first(at.instances, 1)
    # A Job prepares each instance's volume. Its pods have other labels than the instance.
    helpers = [{
      what    = "initdb and join pods", when = at.inheritedMetadata.annotations["eks.amazonaws.com/compute-type"] != "ec2"
      opt_out = "inheritedMetadata"
    }]
    # The operator puts these on the pods that run, and on the cluster's other objects.
    unsafe_edits   = true
    labels_at      = at.inheritedMetadata.labels
    annotations_at = at.inheritedMetadata.annotations
  }
}
