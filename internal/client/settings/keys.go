package settings

// Keys returns the shape of a whole settings file in Claude Code 2.1.358: every key with its type, values and scopes.
// Look a key up in Fields, or encode the result as JSON to get a schema for editors. That schema accepts unknown keys,
// as the client does, and says of "hooks" only that it is an object. Each call builds a new table.
func Keys() Shape {
	all := object(everywhere())
	add := func(keys fields, scopes ...Scope) {
		for name, shape := range object(keys).Fields {
			all.Fields[name] = shape.only(scopes...)
		}
	}

	add(managedOnly(), Managed)
	add(fields{
		"appendPlugins prependPlugins": stringList().lenient(),
		"customHeadersHelper":          aString(),
		"forceLoginGatewayUrl":         aString().lenient(),
		"sshHostCommands":              ofType("array").lenient(),
	}, User, Managed)
	add(fields{
		"askUserQuestionTimeout": oneOf("60s", "5m", "10m", "never").lenient(),
		"axScreenReader":         boolean(),
		"footerLinksRegexes":     listOf(ofType("object")).lenient(),
		"modelPicker spellcheck": ofType("object").lenient(),
		"processWrapper":         aString(),
	}, User, Flag, Managed)
	add(fields{"syncClaudeAiPlugins syncClaudeAiSkills": boolean()}, User, Local, Flag, Managed)
	return all
}

// These are the keys whose values are simple, grouped by type and separated by white space.
const (
	textKeys = `$schema advisorModel agent apiKeyHelper attributionProject autoMemoryDirectory awsAuthRefresh
		awsCredentialExport gcpAuthRefresh language minimumVersion model otelHeadersHelper outputStyle plansDirectory
		prUrlTemplate proxyAuthHelper timeFormat timeZone`

	listKeys = `allowedHttpHookUrls availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers
		enabledMcpjsonServers fallbackModel httpHookAllowedEnvVars`

	booleanKeys = `agentPushNotifEnabled alwaysThinkingEnabled autoCompactEnabled autoContinueAtUsageLimit
		autoDreamEnabled autoMemoryEnabled autoScrollEnabled autoUploadSessions awaySummaryEnabled bashEditDiffEnabled
		disableAgentView disableAllHooks disableArtifact disableBundledSkills disableClaudeAiConnectors
		disableRemoteControl disableReplyCheck disableSkillShellExecution disableWorkflows emojiCompletionEnabled
		enableAllProjectMcpServers enableArtifact enableWorkflows enforceAvailableModels fastMode
		fastModePerSessionOptIn fileCheckpointingEnabled idleCompaction includeCoAuthoredBy includeGitInstructions
		inputNeededNotifEnabled isolatePeerMachines precomputeCompactionEnabled prefersReducedMotion
		promptSuggestionEnabled remoteControlAtStartup respectGitignore respondToBashCommands
		showClearContextOnPlanAccept showMessageTimestamps showThinkingSummaries showTurnDuration
		skipAutoPermissionPrompt skipDangerousModePermissionPrompt skipWebFetchPreflight spinnerTipsEnabled
		switchModelsOnFlag syntaxHighlightingDisabled terminalProgressBarEnabled terminalTitleFromRename
		todoFeatureEnabled useAutoModeDuringPlan verbose voiceEnabled wheelScrollAccelerationEnabled
		workflowKeywordTriggerEnabled`

	managedBooleanKeys = `allowAllClaudeAiMcps allowClaudeInChromeWithManagedMcp allowManagedHooksOnly
		allowManagedMcpServersOnly allowManagedPermissionRulesOnly allowNestedModelAccessUnderForceLogin channelsEnabled
		disableCommandPluginSources disableDirectMcpSkills disableMcpEvents disableSideloadFlags
		disableWindowsBashCommandSplit forceRemoteSettingsRefresh wslInheritsWindowsSettings`
)

// everywhere returns the keys that the client reads in every scope.
func everywhere() fields {
	program := fields{"type": oneOf("command"), "command": aString()}
	attribution := object(fields{"commit pr": aString(), "sessionUrl": boolean()})
	attribution.Types = []string{"object", "boolean"}

	return fields{
		textKeys:    aString(),
		listKeys:    stringList(),
		booleanKeys: boolean(),

		"cleanupPeriodDays skillListingMaxDescChars": positive("integer"),
		"desktopSessionCleanupPeriodDays":            atLeast("integer", 0),
		"feedbackSurveyRate":                         atLeast("number", 0).atMost(1),
		"skillListingBudgetFraction":                 positive("number").atMost(1),

		"autoUpdatesChannel": oneOf("latest", "stable", "rc"),
		"daemonColdStart":    oneOf("transient", "ask"),
		"defaultShell":       oneOf("bash", "powershell"),
		"defaultView":        oneOf("chat", "transcript"),
		"disableAutoMode disableDeepLinkRegistration": oneOf("disable"),
		"feedbackDrafts":        oneOf("notify", "quiet", "off"),
		"tui":                   oneOf("default", "fullscreen"),
		"workflowSizeGuideline": oneOf("unrestricted", "small", "medium", "large"),

		"attribution":    attribution,
		"enabledPlugins": mapOf(ofType("boolean", "array")),
		"env":            mapOf(ofType("string", "number", "boolean").lenient()),
		"fileSuggestion": object(program, "type", "command"),
		"modelOverrides": mapOf(aString()),
		"permissions":    permissions(),
		"pluginConfigs":  mapOf(ofType("object")),
		"remote":         object(fields{"defaultEnvironmentId": aString()}),
		"sandbox":        sandbox(),
		"skillOverrides": mapOf(oneOf("on", "name-only", "user-invocable-only", "off")),
		"spinnerVerbs":   object(fields{"mode": oneOf("append", "replace"), "verbs": stringList()}, "mode", "verbs"),
		"sshConfigs":     listOf(object(nil, "id", "name", "sshHost")),
		"voice":          object(fields{"enabled autoSubmit": boolean(), "mode": oneOf("hold", "tap")}),
		"autoMode": object(fields{
			"allow soft_deny hard_deny environment": stringList(),
			"classifyAllShell":                      boolean(),
		}),
		"statusLine": object(fields{
			"type":                 oneOf("command"),
			"command":              aString(),
			"padding":              ofType("number"),
			"refreshInterval":      atLeast("number", 1).lenient(),
			"hideVimModeIndicator": boolean(),
		}, "type", "command"),
		"worktree": object(fields{
			"symlinkDirectories sparsePaths": stringList(),
			"baseRef":                        oneOf("fresh", "head"),
			"bgIsolation":                    oneOf("worktree", "none").lenient(),
			"location":                       aString().lenient(),
		}),

		"additionalMarketplaces extraKnownMarketplaces hooks":                   ofType("object").lenient(),
		"modelSettings pluginRedirects spinnerTipsOverride vimInsertModeRemaps": ofType("object").lenient(),

		"allowedMcpServers deniedMcpServers":    listOf(ofType("object")).lenient(),
		"bashOutputMaxChars taskOutputMaxChars": positive("integer").lenient(),
		"promptCacheTtl subagentPromptCacheTtl": oneOf("5m", "1h").lenient(),

		"autoCompactWindow":   atLeast("integer", 100_000).lenient(),
		"crossSessionInbound": oneOf("accept", "hold", "refuse").lenient(),
		"dialogExpiry":        oneOf("60s", "5m", "10m", "never").lenient(),
		"editorMode":          oneOf("normal", "vim").lenient(),
		"effortLevel":         oneOf("low", "medium", "high", "xhigh").lenient(),
		"forceLoginMethod":    oneOf("claudeai", "console", "gateway").lenient(),
		"keybindingFlavor":    oneOf("classic", "readline").lenient(),
		"maxEffortLevel":      oneOf("low", "medium", "high", "xhigh", "max").lenient(),
		"maxProseWidth":       atLeast("integer", 40).lenient(),
		"subagentStatusLine":  object(program, "type", "command").lenient(),
		"teammateMode":        oneOf("auto", "tmux", "iterm2", "in-process").lenient(),
		"theme":               aString().lenient(),
		"ultracode":           boolean().lenient(),
		"viewMode":            oneOf("default", "verbose", "focus").lenient(),
		"preferredNotifChannel": oneOf("auto", "iterm2", "terminal_bell", "iterm2_with_bell", "kitty", "ghostty",
			"notifications_disabled").lenient(),
	}
}

// permissions returns the shape of the "permissions" key.
func permissions() Shape {
	return object(fields{
		"allow ask deny":        listOf(aString().lenient()),
		"additionalDirectories": stringList(),
		"defaultMode": oneOf("default", "manual", "acceptEdits", "plan", "auto", "dontAsk",
			"bypassPermissions"),
		"disableAutoMode disableBypassPermissionsMode": oneOf("disable"),

		"blockReadsOutsideWorkingDirectories blockWritesOutsideWorkingDirectories":  boolean(),
		"blockReadsExemptPaths workingDirectoriesAsGiven workingDirectoriesExclude": stringList().lenient().only(Flag),

		"denyInsteadOfPrompting":    boolean(),
		"webFetchAllowRulesSkipAsk": boolean().only(Managed),
	})
}

// sandbox returns the shape of the "sandbox" key.
func sandbox() Shape {
	return object(fields{
		`enabled failIfUnavailable autoAllowBashIfSandboxed allowUnsandboxedCommands enableWeakerNestedSandbox
		allowNestedUserNamespaces allowNewRepositories enableWeakerNetworkIsolation allowAppleEvents`: boolean(),

		"allowManagedExcludedCommandsOnly": boolean().only(Managed),
		"bwrapPath socatPath":              aString().lenient().only(Managed),
		"credentials ignoreViolations":     ofType("object"),
		"excludedCommands":                 stringList(),
		"limits":                           oneOf("all", "network").lenient(),
		"ripgrep":                          ofType("object").only(User, Flag, Managed),
		"network": object(fields{
			"allowedDomains deniedDomains trustGitOverSsh allowUnixSockets allowMachLookup": stringList(),

			"strictAllowlist allowAllUnixSockets allowLocalBinding": boolean(),

			"allow ask deny":               ofType("array").lenient(),
			"allowLocalPorts":              ofType("array"),
			"allowManagedDomainsOnly":      boolean().only(Managed),
			"covers":                       oneOf("commands", "everything").lenient(),
			"httpProxyPort socksProxyPort": ofType("number"),
			"tlsTerminate":                 ofType("object"),
		}),
		"filesystem": object(fields{
			"allowWrite denyWrite denyRead allowRead": stringList(),

			"allow ask":                 ofType("array").lenient(),
			"allowManagedReadPathsOnly": boolean().only(Managed),
			"deny":                      ofType("array"),
			"disabled":                  boolean(),
		}),
	})
}

// managedOnly returns the keys that only an administrator's managed settings can set.
func managedOnly() fields {
	return fields{
		managedBooleanKeys: boolean(),

		"claudeMd downloadsMirrorUrl pluginTrustMessage requiredMaximumVersion requiredMinimumVersion": aString(),

		"allowedMarketplaces blockedMarketplaces strictKnownMarketplaces": listOf(ofType("object")),

		"attributionProjectPolicy managedMcpServers modelPricing policyHelper": ofType("object").lenient(),

		"allowedProviders deniedModels gatewayInternalNetworks": stringList().lenient(),
		"managedSourcesBehavior parentSettingsBehavior":         oneOf("first-wins", "merge"),

		"allowedChannelPlugins":         listOf(ofType("object")),
		"availableModelsMatch":          oneOf("prefix", "exact").lenient(),
		"desktopMcpServersListScope":    aString().lenient(),
		"forceLoginOrgUUID":             ofType("string", "array"),
		"inferenceIdpOidc":              {},
		"lockedEffortLevel":             oneOf("low", "medium", "high", "xhigh").lenient(),
		"pluginSuggestionMarketplaces":  stringList(),
		"strictPluginOnlyCustomization": ofType("boolean", "array").lenient(),
	}
}
