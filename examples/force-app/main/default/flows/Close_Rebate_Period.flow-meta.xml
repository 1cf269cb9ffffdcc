<?xml version="1.0" encoding="UTF-8"?>
<Flow xmlns="http://soap.sforce.com/2006/04/metadata">
    <actionCalls>
        <name>Calculate_Payouts</name>
        <label>Calculate Payouts</label>
        <actionName>Rebate_Payouts</actionName>
        <actionType>dataProcessingEngineAction</actionType>
    </actionCalls>
    <label>Close Rebate Period</label>
    <processType>AutoLaunchedFlow</processType>
    <status>Draft</status>
</Flow>
